//! The environment, the network and commands.

use crate::host::check;
use crate::row::Expect::*;

#[test]
fn variables_hosts_and_commands() {
    let (socket, other) = (Denied("http", "open a socket"), Denied("http", "`$OTHER`"));
    check(&[
        ("environment | env=REGION,UNSET", Fails("denied", "variable")),
        ("env REGION | env=REGION", Gives("north")),
        ("env UNSET | env=UNSET", Gives("unset")),
        ("env TOKEN | env=REGION", Denied("env", "`TOKEN`")),
        ("tcp $OTHER", socket),
        ("tcp $OTHER | http=$OTHER", socket),
        ("udp", socket),
        ("lookup", socket),
        ("get http://$WEB/ | http=$WEB", Gives("page")),
        ("get http://$WEB/to/http://$WEB/ | http=$WEB", Gives("page")),
        ("get http://$OTHER/", other),
        ("get http://$OTHER/ | http=$WEB", other),
        ("get http://$OTHER/ | http=127.0.0.1", other),
        ("get http://$WEB@$OTHER/ | http=$WEB", other),
        ("get http://$WEB/to/http://$OTHER/ | http=$WEB", other),
        ("recovered-get http://$OTHER/", other),
        ("get http://$WEB/to/file:///$ROOT/outside/secret.txt | http=$WEB", Fails("invoke-failed", "")),
        ("get file://$ROOT/outside/secret.txt | http=*", Fails("invalid", "")),
        ("get http://$WEB/endless | http=$WEB value-size=1MiB", Exceeds("value-size")),
        ("run echo a;b $HOME | commands=echo", Gives("a;b $HOME\n")),
        ("run touch ../outside/new.txt", Denied("commands", "`touch`")),
        ("run touch ../outside/new.txt | commands=echo", Denied("commands", "`touch`")),
        ("run ./echo | commands=echo", Denied("commands", "`./echo`")),
        ("run yes | commands=yes value-size=1MiB", Exceeds("value-size")),
        ("run sleep 600 | commands=sleep wall-time=300ms", Exceeds("wall-time")),
    ]);
}
