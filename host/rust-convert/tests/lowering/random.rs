//! Programs made at random from a seed. Most make no sense, and must get an error with a position.

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use wardian_rust_convert::Diagnostic;

use crate::Folder;

/// A variable of each kind.
const START: &str = r#"
config text string {}
config whole int {}
config real number {}
config flag bool {}
config any {}
config maybe string { default = null }
config hidden string { secret = true }
config names "list(string)" {}
config counts "map(int)" {}
config gate "object({label=string, width=optional(int)})" {}
resource field "farm:land:Field" {}
resource silos "farm:index:Silo" {
  options { range = whole }
  capacity = 1
}
resource spare "farm:index:Silo" {
  options { range = flag }
  capacity = 1
}
component shed "./shed" { label = text }
word = "word"
words = { a = "x", b = "y" }
mixed = { label = field.address, width = 2 }
"#;

const SHED: &str = r#"config label string {}
config sizes "list(number)" { default = [1] }
config extra { default = null }
output label { value = label }
output sizes { value = sizes }"#;

/// For each kind of value, the ways to write one. `$t` stands for text, `$n` for a number, `$b` for a boolean,
/// `$l` for a list, `$m` for a map, `$r` for a resource and `$a` for any of them. Those with no `$` end the recursion.
const FORMS: [(char, &str); 6] = [
    (
        't',
        r#"text; word; "a"; "7"; maybe; hidden; any; names[0]; words.a; gate.label; mixed.label; field.address;
        field.name; field.crop; field.soil; field.gate.label; field.labels["a"]; shed.label; spare.label;
        stack(); "${$t}-${$n}"; "is ${$b}"; $b ? $t : $a; join($t, $l); $l[$n]; $m[$t]; lookup($m, $t, $t);
        try($m[$t], $l[0], $t); secret($t); unsecret($t); toJSON($a); sha1($t); element($l, $n);
        recover($t, "${error}"); $r.urn; singleOrNone($l);
        invoke("farm:index:getWeather", { county = $t, days = $n }, { parent = $r }).summary"#,
    ),
    (
        'n',
        r#"whole; real; 1; 2.5; 4000000000; any.n; counts.a; gate.width; field.size; field.acres; field.plot;
        field.yields[1]; silos[0].capacity; $n + $n; ($n - 1) * $n; $n / 2; -($n); length($a); max($n, $n);
        min($l...); $b ? $n : $n; lookup(counts, $t, $n); try($a.width, $n);
        call(field, "measure", { unit = $t }).area"#,
    ),
    (
        'b',
        r#"flag; true; field.ready; field.irrigated; $a == $a; $t != $t; $a == null; $n < $n; !($b); ($b) && ($b);
        can($a.a); can($l[$n])"#,
    ),
    (
        'l',
        r#"names; []; any; field.hands; field.yields; field.allGates; field.gates; silos; shed.sizes;
        silos[*].label; field.allGates[*].width; spare[*].id; [$t, $t]; [$a, $a]; [$m]; [$n, null];
        split($t, $t); range($n); entries($m); $b ? $l : $l; secret($l); [for it in $l : [it, $a]];
        [for i, it in $l : "${i}${$t}" if $b]; [for k, it in $m : it if it != $t];
        [for it in silos : it.label if it.capacity > $n]; [for it in names : { label = it, width = $n }]"#,
    ),
    (
        'm',
        r#"counts; words; {}; any; gate; mixed; field.labels; field.tags; field.mainGate; field.fence;
        { a = $a, b = $a }; { label = $t, width = $n }; { ($t) = $a }; { kind = "hedge", shrub = $t };
        $b ? $m : $m; secret($m); { for k, it in $m : k => it if $b }; { for it in $l : $t => it... };
        { for it in silos : it.label => $a }"#,
    ),
    ('r', r#"field; spare; shed; silos[0]; field.neighbour; silos[$n]; $b ? $r : $r"#),
];

/// `@` stands for a fresh name, and `~` ends a line.
const DECLARATIONS: &str = r#"
    output @ { value = $a }; @ = $a; @ = $a ~ output @ { value = [@, @] }; config @ string { default = $t };
    config @ "list(number)" { ~ secret = true ~ default = $l ~ };
    resource @ FIELD { ~ name = $t ~ rows = $n ~ }; resource @ FIELD { acres = $n };
    resource @ FIELD { crop = $t }; resource @ FIELD { hands = $l };
    resource @ FIELD { tags = $m }; resource @ FIELD { gate = $m };
    resource @ FIELD { gates = $l }; resource @ FIELD { notes = $a };
    resource @ FIELD { plot = $a }; resource @ FIELD { fence = $m };
    resource @ FIELD { owner = $t };
    resource @ FIELD { ~ neighbour = $r ~ irrigated = $b ~ };
    resource @ FIELD { weights = $l };
    resource @ FIELD { ~ options { range = $a } ~ notes = [range.value, $a] ~ } ~ output @ { value = @[*].address };
    resource @ FIELD { ~ options { range = $a } ~ name = "${range.key}${$t}" ~ };
    resource @ FIELD { ~ options { ~ parent = $r ~ protect = $b ~ dependsOn = [$r, silos] ~ } ~ } ~
        output @ { value = @.id };
    component @ "./shed" { ~ label = $t ~ sizes = $l ~ };
    component @ "./shed" { ~ label = "" ~ extra = $a ~ options { range = $n } ~ };
    hook resource @ { command = ["echo", $t, args.newInputs.name] }"#;

fn expand(template: &str, depth: usize, random: &mut SmallRng) -> String {
    let mut pieces = template.trim().split('$');
    let mut text = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let kind = if piece.starts_with('a') {
            FORMS.choose(random)
        } else {
            FORMS.iter().find(|(letter, _)| piece.starts_with(*letter))
        };
        let Some((_, forms)) = kind else {
            text += &format!("${piece}");
            continue;
        };
        let is_last = depth == 0 || random.random_ratio(1, 3);
        let forms: Vec<_> = forms.split(';').filter(|form| form.contains('$') != is_last).collect();
        let form = expand(forms.choose(random).unwrap(), depth.saturating_sub(1), random);
        text += &format!("({form}){}", &piece[1..]);
    }
    text
}

fn program(declarations: &str) -> Folder {
    Folder::of(&format!("{START}{declarations}")).with("shed/main.pp", SHED)
}

/// A random program, without the declarations that fail to convert. Each declaration has its own text as its comment.
pub fn valid_program(seed: u64) -> Folder {
    let random = &mut SmallRng::seed_from_u64(seed);
    let templates = DECLARATIONS.split(';').collect::<Vec<_>>();
    let mut declaration = |number| {
        let text = expand(templates.choose(random).unwrap(), 2, random).replace('@', &format!("d{number}"));
        let text = text.replace("FIELD", "\"farm:land:Field\"");
        format!("# {text}\n{}\n", text.replace('~', "\n"))
    };
    let mut declarations: Vec<_> = (0..60).map(&mut declaration).collect();
    while let Err(errors) = program(&declarations.concat()).convert() {
        let before = declarations.len();
        let mut end = START.len();
        declarations.retain(|text| {
            end += text.len();
            !errors.iter().any(|error| (end - text.len()..end).contains(&error.start.byte))
        });
        assert!(declarations.len() < before, "seed {seed}: {}", crate::lines(&errors));
    }
    assert!(declarations.len() > 25, "seed {seed}: only {} convert", declarations.len());
    program(&declarations.concat())
}

#[test]
fn the_same_program_gives_the_same_bytes() {
    assert_eq!(valid_program(1).converted().files, valid_program(1).converted().files);
}

#[test]
fn a_damaged_program_converts_or_gets_an_error_inside_it() {
    let random = &mut SmallRng::seed_from_u64(2);
    let originals = ["tour", "language"].map(|name| Folder::fixture(name).0["main.pp"].clone());
    let mut refused = 0;
    for _ in 0..300 {
        let original = originals.choose(random).unwrap();
        let mut words: Vec<_> = original.split_inclusive(|it: char| !it.is_alphanumeric()).collect();
        let from = random.random_range(0..words.len());
        let to = random.random_range(0..words.len());
        words[to] = words[from];
        let text = words.concat();
        if let Err(errors) = Folder::of(&text).convert() {
            refused += 1;
            let is_inside = |error: &Diagnostic| error.start.byte <= error.end.byte && error.end.byte <= text.len();
            assert!(!errors.is_empty() && errors.iter().all(is_inside), "{text}");
        }
    }
    assert!((50..290).contains(&refused), "{refused}");
}
