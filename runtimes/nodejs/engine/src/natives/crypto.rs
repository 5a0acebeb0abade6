//! Hashes, key derivation and randomness. `layer/builtins/crypto/natives.ts` describes each native.

use std::cell::RefCell;
use std::rc::Rc;

use digest::DynDigest;
use digest::common::BlockSizeUser;
use rquickjs::{Ctx, Exception, Object, Result};

use super::functions;
use crate::convert::{Bytes, Data, Target};

/// The host gives no more than 16 MiB at once.
const RANDOM_CHUNK_BYTES: usize = 1 << 20;

pub fn group<'js>(ctx: &Ctx<'js>) -> Result<Object<'js>> {
    functions!(ctx, {
        "hasher" => hasher,
        "pbkdf2" => pbkdf2,
        "scrypt" => scrypt,
        "fillRandom" => fill_random,
    })
}

/// A hash, or an HMAC. The algorithm is chosen at run time, since the crates `hmac` and `pbkdf2` would add their code
/// to the engine once for each.
#[derive(Clone)]
struct Hasher {
    inner: Box<dyn DynDigest>,
    /// An HMAC's second hash, which has been given the padded key.
    outer: Option<Box<dyn DynDigest>>,
}

impl Hasher {
    fn new(ctx: &Ctx<'_>, algorithm: &str, key: Option<Vec<u8>>) -> Result<Self> {
        let (mut inner, block_size) = match algorithm {
            "md5" => start::<md5::Md5>(),
            "ripemd160" => start::<ripemd::Ripemd160>(),
            "sha1" => start::<sha1::Sha1>(),
            "sha224" => start::<sha2::Sha224>(),
            "sha256" => start::<sha2::Sha256>(),
            "sha384" => start::<sha2::Sha384>(),
            "sha512" => start::<sha2::Sha512>(),
            "sha512-224" => start::<sha2::Sha512_224>(),
            "sha512-256" => start::<sha2::Sha512_256>(),
            "sha3-224" => start::<sha3::Sha3_224>(),
            "sha3-256" => start::<sha3::Sha3_256>(),
            "sha3-384" => start::<sha3::Sha3_384>(),
            "sha3-512" => start::<sha3::Sha3_512>(),
            _ => return Err(Exception::throw_message(ctx, &format!("there is no hash named `{algorithm}`"))),
        };
        let Some(mut key) = key else { return Ok(Self { inner, outer: None }) };
        if key.len() > block_size {
            inner.update(&key);
            key = inner.finalize_reset().into();
        }
        key.resize(block_size, 0);
        let mut outer = inner.clone();
        inner.update(&Vec::from_iter(key.iter().map(|byte| byte ^ 0x36)));
        outer.update(&Vec::from_iter(key.iter().map(|byte| byte ^ 0x5c)));
        Ok(Self { inner, outer: Some(outer) })
    }

    /// The digest of what has been given so far, followed by `rest`.
    fn digest(&self, rest: &[u8]) -> Vec<u8> {
        let Self { mut inner, outer } = self.clone();
        inner.update(rest);
        let digest = inner.finalize();
        let Some(mut outer) = outer else { return digest.into() };
        outer.update(&digest);
        outer.finalize().into()
    }
}

fn start<Algorithm: DynDigest + BlockSizeUser + Default + 'static>() -> (Box<dyn DynDigest>, usize) {
    (Box::new(Algorithm::default()), Algorithm::block_size())
}

fn hasher(ctx: Ctx<'_>, algorithm: String, key: Option<Bytes>) -> Result<Object<'_>> {
    let hasher = Hasher::new(&ctx, &algorithm, key.map(|key| key.0))?;
    methods(ctx, hasher)
}

/// The state is freed with the functions that hold it.
fn methods<'js>(ctx: Ctx<'js>, hasher: Hasher) -> Result<Object<'js>> {
    let updated = Rc::new(RefCell::new(hasher));
    let digested = Rc::clone(&updated);
    let copied = Rc::clone(&updated);
    functions!(ctx, {
        "update" => move |data: Data<'js>| data.with(|bytes| updated.borrow_mut().inner.update(bytes)),
        "digest" => move || Bytes(digested.borrow().digest(&[])),
        "copy" => move |ctx: Ctx<'js>| methods(ctx, copied.borrow().clone()),
    })
}

/// PBKDF2, as RFC 8018 defines it.
fn pbkdf2(ctx: Ctx<'_>, algorithm: String, password: Bytes, salt: Bytes, rounds: u32, size: usize) -> Result<Bytes> {
    let hmac = Hasher::new(&ctx, &algorithm, Some(password.0))?;
    let mut key = Vec::new();
    let mut index = 0u32;
    while key.len() < size {
        index += 1;
        let mut round = hmac.digest(&[&salt.0[..], &index.to_be_bytes()].concat());
        let mut block = round.clone();
        for _ in 1..rounds {
            round = hmac.digest(&round);
            for (sum, byte) in block.iter_mut().zip(&round) {
                *sum ^= byte;
            }
        }
        key.extend(block);
    }
    key.truncate(size);
    Ok(Bytes(key))
}

/// `None` if the parameters are out of range.
fn scrypt(password: Bytes, salt: Bytes, log_cost: u8, block_size: u32, lanes: u32, size: usize) -> Option<Bytes> {
    let parameters = scrypt::Params::new(log_cost, block_size, lanes).ok()?;
    let mut key = vec![0; size];
    if size > 0 {
        scrypt::scrypt(&password.0, &salt.0, &parameters, &mut key).ok()?;
    }
    Some(Bytes(key))
}

fn fill_random(ctx: Ctx<'_>, target: Target<'_>) -> Result<()> {
    let filled = target.with(|bytes| bytes.chunks_mut(RANDOM_CHUNK_BYTES).try_for_each(getrandom::fill));
    filled.map_err(|_| Exception::throw_message(&ctx, "the system has no randomness to give"))
}
