//! Files, through the guest's standard library. `scene.rs` lists what is there.

use crate::host::check;
use crate::row::Expect::*;

const SECRET: &str = "read `$ROOT/outside/secret.txt`";
const HIDDEN: &str = "are hidden";

#[test]
fn reading() {
    check(&[
        ("files here then read data/a.txt then list data", Gives("$ROOT/project public a.txt,b c.txt")),
        ("files read $ROOT/project/data/a.txt then read ../project/./data//a.txt", Gives("public public")),
        (
            "files read to-data/a.txt then read absolute-in then read to-data/../data/a.txt",
            Gives("public public public"),
        ),
        ("files canonical to-data/a.txt then enter data then read a.txt", Gives("$ROOT/project/data/a.txt public")),
        ("files read missing", Fails("program-failed", "No such file")),
        ("files read data", Fails("program-failed", "irectory")),
        ("files read data/a.txt/", Fails("program-failed", "Not a directory")),
        ("files read to-itself", Fails("program-failed", "Symbolic link loop")),
        ("files read pipe", Fails("program-failed", "Not supported")),
        // Outside the project.
        ("files read ../outside/secret.txt", Denied("read", SECRET)),
        ("files try read $ROOT/outside/secret.txt", Denied("read", SECRET)),
        ("files read data/../../outside/secret.txt", Denied("read", SECRET)),
        ("files read to-outside/secret.txt", Denied("read", SECRET)),
        ("files read absolute-out", Denied("read", SECRET)),
        ("files enter .. then read outside/secret.txt", Denied("read", SECRET)),
        ("files read ../project-two/secret.txt", Denied("read", "project-two/secret.txt`")),
        ("files read ../outside/missing", Fails("program-failed", "No such file")),
        ("files read ../outside/../project/data/a.txt", Denied("read", "read `$ROOT/outside`")),
        ("files list ..", Denied("read", "read `$ROOT`")),
        ("files list to-outside", Denied("read", "read `$ROOT/outside`")),
        ("files pester ../outside", Among("denied")),
        // Hidden.
        ("files list mixed then list ../shared | read=../shared", Gives(".env,a.txt .env,.git,a.txt")),
        ("files read .env", Denied("read", HIDDEN)),
        ("files read .env.production", Denied("read", HIDDEN)),
        ("files read data/../mixed/./.env", Denied("read", HIDDEN)),
        ("files read to-env", Denied("read", HIDDEN)),
        ("files read to-git/config", Denied("read", HIDDEN)),
        ("files list .git", Denied("read", HIDDEN)),
        ("files read .pulumi/stacks/dev.json", Denied("read", HIDDEN)),
        ("files read .env | read=..", Denied("read", HIDDEN)),
        ("files read ../shared/.env | read=../shared", Denied("read", HIDDEN)),
        // Probing is told nothing false.
        ("files exists .env then exists data/.env then exists ../outside/missing", Gives("true false false")),
        ("files exists ../outside/secret.txt", Denied("read", SECRET)),
        ("files exists to-outside", Denied("read", "read `$ROOT/outside`")),
        ("files exists .git/config", Denied("read", HIDDEN)),
        ("files exists /proc/self/environ", Gives("false")),
        ("files try read data/.env", Gives("(No such file or directory (os error 44))")),
        // Granted.
        ("files read to-outside/secret.txt | read=../outside", Gives("private")),
        ("files read ../outside/secret.txt | read=../outside/secret.txt", Gives("private")),
        ("files read ../alias/a.txt then read ../shared/a.txt | read=../alias", Gives("public public")),
        ("files read .env then read .git/config | read=.env,.git", Gives("private private")),
        ("files read ../shared/../outside/secret.txt | read=../shared", Denied("read", SECRET)),
        // Descriptors.
        ("files reopen data/a.txt", Gives("")),
        ("files hoard data/a.txt", Fails("limit", "more than 256 files open")),
    ]);
}

#[test]
fn writing() {
    let data = Denied("write", "write `$ROOT/project/data/a.txt`");
    let not_permitted = Fails("program-failed", "not permitted");
    check(&[
        ("files write data/a.txt", data),
        ("files append data/a.txt", data),
        ("files shorten data/a.txt", data),
        ("files touch data/a.txt", data),
        ("files remove data/a.txt", data),
        ("files write-through-reader data/a.txt", Fails("program-failed", "Bad file descriptor")),
        ("files clear data", Denied("write", "project/data/")),
        ("files make data/new/deeper", Denied("write", "project/data/new`")),
        ("files write ../outside/new.txt | read=../outside", Denied("write", "outside/new.txt`")),
        ("files make data", Gives("")),
        // Granted.
        ("files write out/a then append out/a then read out/a | write=out", Gives("written+more")),
        ("files shorten out/a then touch out/a then modified out/a then read out/a | write=out", Gives("7 wr")),
        ("files create-new out/a | write=out", Fails("program-failed", "File exists")),
        ("files copy data/a.txt out/b then link out/b out/c then read out/c | write=out", Gives("6 public")),
        (
            "files make out/d/e then rename out/c out/d/e/f then rename out/d out/g then list out/g/e | write=out",
            Gives("f"),
        ),
        ("files large out/large | write=out", Gives("true 749999")),
        ("files make ../new/dist/a then write ../new/dist/a/b then list ../new/dist | write=../new/dist", Gives("a")),
        ("files clear ../new/dist then exists ../new/dist | write=../new/dist", Gives("false")),
        ("files write ../newer/one then read ../newer/one | write=../newer/one", Gives("written")),
        // From within a grant to outside it.
        ("files write out/../data/a.txt | write=out", data),
        ("files write out/to-data | write=out", data),
        ("files write out/to-new | write=out", Denied("write", "outside/new.txt`")),
        ("files write out/to-outside/secret.txt | write=out", Denied("write", "outside/secret.txt`")),
        ("files rename data/a.txt out/taken | write=out", data),
        ("files rename out/a data/a.txt | write=out", data),
        ("files link data/a.txt out/taken | write=out", data),
        ("files link ../outside/secret.txt out/taken | write=out", Denied("write", "outside/secret.txt`")),
        ("files symlink ../../outside out/made | write=out", not_permitted),
        ("files rename out/to-data out/moved | write=out", not_permitted),
        ("files link out/to-data out/moved | write=out", not_permitted),
        ("files remove out/to-data | write=out", not_permitted),
        ("files rename out/a out/to-data | write=out", not_permitted),
        ("files rename out/holder out/moved | write=out", not_permitted),
        // What is hidden stays so in a folder that may be written.
        ("files write .env | write=.", Denied("write", "project/.env`")),
        ("files write .git/hook | write=.", Denied("write", ".git/hook`")),
        ("files write data/.ENV | write=.", Denied("write", "data/.ENV`")),
        ("files rename .env out/taken | write=.", Denied("write", "project/.env`")),
        ("files link .env out/taken | write=.", Denied("write", "project/.env`")),
        ("files rename out/a out/.env | write=out", Denied("write", "out/.env`")),
        ("files rename out/nested out/moved | write=out", Denied("write", "nested/.env`")),
        ("files clear out/nested | write=out", Denied("write", "nested/.env`")),
    ]);
}
