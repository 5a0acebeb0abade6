use wardian_grants::{Addresses, Destination};

#[test]
fn only_an_entry_that_names_a_host_reaches_it_at_any_address() {
    let reach = |url: &str, entry: &str| Destination::of(&url.parse().unwrap()).unwrap().addresses(&[entry.into()]);
    assert_eq!(reach("https://a.test/", "a.test"), Some(Addresses::Any));
    assert_eq!(reach("https://a.test/", "a.test:443"), Some(Addresses::Any));
    assert_eq!(reach("http://a.test/", "a.test:80"), Some(Addresses::Any));
    assert_eq!(reach("https://a.test/", "*.test"), Some(Addresses::Public));
    assert_eq!(reach("https://a.test/", "a.test:80"), None);
    assert_eq!(reach("https://a.test:8443/", "a.test"), None);
}

#[test]
fn no_spelling_of_a_private_address_is_public() {
    let is_public = |address: &str| Addresses::Public.include(address.parse().unwrap());
    let private = "0.0.0.0 127.0.0.2 10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 224.0.0.1 :: ::1 fd00::1 \
                   fe80::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::";
    assert_eq!(private.split_whitespace().find(|address| is_public(address)), None);
    assert!(["203.0.113.1", "2001:db8::1", "::ffff:203.0.113.1", "64:ff9b::cb00:7101"].into_iter().all(is_public));
}
