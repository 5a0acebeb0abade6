//! Uses files as a program does, through the standard library.

use std::fs::{self, File, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::io::{Read, Seek, SeekFrom, Write};
use std::time::{Duration, Instant, SystemTime};

use wardian::prelude::*;

/// Does each of the steps that `then` separates, and gives what they found.
pub fn run(words: &[&str]) -> Result<String> {
    let found: Result<Vec<_>> = words.split(|word| *word == "then").map(step).collect();
    Ok(found?.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" "))
}

fn step(words: &[&str]) -> Result<String> {
    let nothing = |()| String::new();
    Ok(match *words {
        // A program that ignores the error must fail all the same if it was a denial.
        ["try", ref words @ ..] => step(words).unwrap_or_else(|error| format!("({error})")),
        ["read", path] => fs::read_to_string(path)?,
        ["write", path] => fs::write(path, "written").map(nothing)?,
        ["append", path] => OpenOptions::new().append(true).open(path)?.write_all(b"+more").map(nothing)?,
        ["create-new", path] => File::create_new(path).map(drop).map(nothing)?,
        ["write-through-reader", path] => File::open(path)?.write_all(b"written").map(nothing)?,
        ["shorten", path] => OpenOptions::new().write(true).open(path)?.set_len(2).map(nothing)?,
        ["touch", path] => {
            File::open(path)?.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(7)).map(nothing)?
        }
        ["modified", path] => {
            fs::metadata(path)?.modified()?.duration_since(SystemTime::UNIX_EPOCH)?.as_secs().to_string()
        }
        ["copy", from, to] => fs::copy(from, to)?.to_string(),
        ["rename", from, to] => fs::rename(from, to).map(nothing)?,
        ["link", from, to] => fs::hard_link(from, to).map(nothing)?,
        #[expect(deprecated, reason = "what replaces it is not stable on WASI")]
        ["symlink", target, path] => fs::soft_link(target, path).map(nothing)?,
        ["remove", path] => fs::remove_file(path).map(nothing)?,
        ["make", path] => fs::create_dir_all(path).map(nothing)?,
        ["clear", path] => fs::remove_dir_all(path).map(nothing)?,
        ["exists", path] => fs::exists(path)?.to_string(),
        ["canonical", path] => fs::canonicalize(path)?.display().to_string(),
        ["enter", path] => std::env::set_current_dir(path).map(nothing)?,
        ["here"] => std::env::current_dir()?.display().to_string(),
        ["list", path] => {
            let names = fs::read_dir(path)?.map(|entry| Ok(entry?.file_name().display().to_string()));
            names.collect::<Result<Vec<_>>>()?.join(",")
        }
        ["large", path] => {
            let bytes = Vec::from_iter((0..750_000_u32).flat_map(u32::to_le_bytes));
            fs::write(path, &bytes)?;
            let (mut file, mut last) = (File::open(path)?, [0; 4]);
            file.seek(SeekFrom::End(-4))?;
            file.read_exact(&mut last)?;
            format!("{} {}", fs::read(path)? == bytes, u32::from_le_bytes(last))
        }
        ["chance"] => {
            let began = Instant::now();
            std::thread::sleep(Duration::from_millis(1));
            format!("{:?} {:?} {}", began.elapsed(), SystemTime::now(), RandomState::new().hash_one(0))
        }
        ["hoard", path] => loop {
            std::mem::forget(File::open(path)?);
        },
        ["reopen", path] => (0..1_000).try_for_each(|_| File::open(path).map(drop)).map(nothing)?,
        ["pester", folder] => (0..5_000).filter(|n| fs::write(format!("{folder}/{n}"), "").is_ok()).count().to_string(),
        _ => bail!("there is no step {words:?}"),
    })
}
