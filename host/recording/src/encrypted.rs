//! A recording's file. It is encrypted as it is written, so no plain text reaches the disk.

use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

use age::stream::StreamWriter;
use age::{DecryptError, Decryptor, Encryptor};
use wardian_run::Settings;

use crate::{Identities, PASSPHRASE_VARIABLE, ParseError, Recipients, Recorder, Recording, Sink};

const EXTENSION: &str = ".age";

/// How every age file begins.
const AGE_MAGIC: &[u8] = b"age-encryption.org/";

/// A replay holds a whole recording in memory.
const DEFAULT_MAX_SIZE: u64 = 1 << 30;

#[derive(Debug, thiserror::Error)]
#[error("cannot record in `{}` ({error}); set `record.dir` to a folder that can be written", directory.display())]
pub struct CreateError {
    directory: PathBuf,
    error: io::Error,
}

/// Why a file cannot be replayed. Each message is worded to follow the file's name.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error(transparent)]
    Io(io::Error),
    #[error("no key opens it; give the secret key of one of its recipients with `--identity FILE`")]
    Key,
    #[error("it has a passphrase; set {PASSPHRASE_VARIABLE} to the one that it was recorded with")]
    Passphrase,
    #[error(transparent)]
    Content(#[from] ParseError),
}

impl Recorder {
    /// Records into `STACK-NUMBER-preview.age` or `STACK-NUMBER-update.age`, under a number that is new for the stack.
    pub fn create(
        directory: &Path,
        recipients: &Recipients,
        max_size: Option<u64>,
        settings: &Settings,
    ) -> Result<Self, CreateError> {
        let created = create(directory, recipients, settings);
        let (path, writer) = created.map_err(|error| CreateError { directory: directory.to_owned(), error })?;
        Ok(Self::new(writer, path.display().to_string(), max_size.unwrap_or(DEFAULT_MAX_SIZE)))
    }
}

fn create(directory: &Path, recipients: &Recipients, settings: &Settings) -> io::Result<(PathBuf, StreamWriter<File>)> {
    let encryptor = Encryptor::with_recipients(recipients.0.iter().map(|key| &**key as _)).map_err(io::Error::other)?;
    let stem = settings.stack.replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "_");
    let operation = if settings.preview { "preview" } else { "update" };
    fs::create_dir_all(directory)?;
    let mut number = last_number(directory, &stem)?;
    loop {
        number += 1;
        let path = directory.join(format!("{stem}-{number:04}-{operation}{EXTENSION}"));
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            file => return Ok((path, encryptor.wrap_output(file?)?)),
        }
    }
}

fn last_number(directory: &Path, stem: &str) -> io::Result<u64> {
    let number = |name: &str| {
        let (start, _) = name.strip_suffix(EXTENSION)?.rsplit_once('-')?;
        let (_, number) = start.rsplit_once('-').filter(|(stack, _)| *stack == stem)?;
        number.parse::<u32>().ok()
    };
    let numbers = fs::read_dir(directory)?.filter_map(|entry| number(entry.ok()?.file_name().to_str()?));
    Ok(numbers.max().unwrap_or(0).into())
}

impl Sink for StreamWriter<File> {
    fn close(self: Box<Self>) -> io::Result<()> {
        self.finish().map(drop)
    }
}

impl Recording {
    /// Decrypts and reads a recording's file.
    pub fn open(mut file: impl Read, keys: &Identities) -> Result<Self, OpenError> {
        let mut start = Vec::new();
        file.by_ref().take(AGE_MAGIC.len() as u64).read_to_end(&mut start).map_err(OpenError::Io)?;
        if !AGE_MAGIC.starts_with(&start) {
            return Err(ParseError::Foreign.into());
        }
        let decryptor = Decryptor::new_buffered(BufReader::new(start.chain(file)));
        let decryptor = decryptor.map_err(|error| explain(error, false))?;
        let by_passphrase = decryptor.is_scrypt();
        let reader = decryptor.decrypt(keys.0.iter().map(|key| &**key as _));
        let mut plain = Vec::new();
        reader.map_err(|error| explain(error, by_passphrase))?.read_to_end(&mut plain).map_err(unreadable)?;
        Ok(Self::parse(plain.into())?)
    }
}

fn explain(error: DecryptError, by_passphrase: bool) -> OpenError {
    match error {
        DecryptError::NoMatchingKeys | DecryptError::DecryptionFailed if by_passphrase => OpenError::Passphrase,
        DecryptError::NoMatchingKeys => OpenError::Key,
        DecryptError::Io(error) => unreadable(error),
        _ => ParseError::Damaged.into(),
    }
}

fn unreadable(error: io::Error) -> OpenError {
    match error.kind() {
        ErrorKind::InvalidData | ErrorKind::UnexpectedEof => ParseError::Damaged.into(),
        _ => OpenError::Io(error),
    }
}
