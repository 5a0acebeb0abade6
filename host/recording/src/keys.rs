//! Who can open a recording.

use age::secrecy::SecretString;
use age::{Identity, IdentityFile, Recipient, pq, scrypt, x25519};

/// The highest scrypt work factor that is tried, which takes 4 GiB. age's own bound depends on how busy the machine is,
/// and would refuse a recording from a faster machine.
const MAX_WORK_FACTOR: u8 = 22;

pub const PASSPHRASE_VARIABLE: &str = "WARDIAN_RECORD_PASSPHRASE";

/// The passphrase in this process's environment.
pub fn passphrase() -> Option<String> {
    std::env::var(PASSPHRASE_VARIABLE).ok().filter(|passphrase| !passphrase.is_empty())
}

/// What a recording is encrypted to.
pub struct Recipients(pub(crate) Vec<Box<dyn Recipient + Send + Sync>>);

/// The secret keys and passphrases to try on a recording.
#[derive(Default)]
pub struct Identities(pub(crate) Vec<Box<dyn Identity + Send + Sync>>);

/// No error quotes a key, since it may be a secret key that was given by mistake.
#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error(
        "a recording holds secrets, and needs a key; list age public keys in the runtime option `record.recipients`, \
         or set {PASSPHRASE_VARIABLE}"
    )]
    Missing,
    #[error("a recording has either recipients or a passphrase; remove the recipients, or unset {PASSPHRASE_VARIABLE}")]
    Both,
    #[error(
        "recipient {0} of the recording is not an age public key; give the `age1...` line that `age-keygen -y` prints"
    )]
    Recipient(usize),
    #[error("some recipients of the recording are post-quantum keys and some are not; use one kind")]
    Mixed,
    #[error("it is not a file of age secret keys; give the one that `age-keygen` wrote")]
    Identities,
}

impl Recipients {
    /// Takes either age public keys or a passphrase.
    pub fn new(recipients: &[String], passphrase: Option<String>) -> Result<Self, KeyError> {
        match (recipients, passphrase) {
            ([], None) => Err(KeyError::Missing),
            ([], Some(passphrase)) => Ok(Self(vec![Box::new(scrypt::Recipient::new(passphrase.into()))])),
            (_, Some(_)) => Err(KeyError::Both),
            (_, None) => Self::parse(recipients),
        }
    }

    fn parse(texts: &[String]) -> Result<Self, KeyError> {
        let mut recipients = Vec::new();
        let mut post_quantum = 0;
        for (index, text) in texts.iter().enumerate() {
            let (recipient, is_post_quantum) = recipient(text.trim()).ok_or(KeyError::Recipient(index + 1))?;
            recipients.push(recipient);
            if is_post_quantum {
                post_quantum += 1;
            }
        }
        if post_quantum > 0 && post_quantum < recipients.len() {
            return Err(KeyError::Mixed);
        }
        Ok(Self(recipients))
    }
}

/// A public key, and whether it is post-quantum.
#[expect(deprecated, reason = "X25519 keys are the ones that most people have")]
fn recipient(text: &str) -> Option<(Box<dyn Recipient + Send + Sync>, bool)> {
    match text.parse::<pq::Recipient>() {
        Ok(key) => Some((Box::new(key), true)),
        Err(_) => Some((Box::new(text.parse::<x25519::Recipient>().ok()?), false)),
    }
}

impl Identities {
    /// Adds the keys in an age identity file.
    pub fn add_identities(&mut self, file: &[u8]) -> Result<(), KeyError> {
        let file = IdentityFile::from_buffer(file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file));
        let identities = file.ok().and_then(|file| file.into_identities().ok()).filter(|found| !found.is_empty());
        self.0.extend(identities.ok_or(KeyError::Identities)?);
        Ok(())
    }

    pub fn add_passphrase(&mut self, passphrase: String) {
        let mut identity = scrypt::Identity::new(SecretString::from(passphrase));
        identity.set_max_work_factor(MAX_WORK_FACTOR);
        self.0.push(Box::new(identity));
    }
}
