//! How long the console's largest pages take to open, in headless Chromium.

use wardian_service_tests::{Figure, Script, Served};

const GOAL_MILLISECONDS: u64 = 1000;

pub async fn large_pages() -> Vec<Figure> {
    let (served, team) = Served::with_team().await;
    let large = || team.up("large").config("word", "one").config("count", "5000");
    let preview = team.run(large().preview_only()).await.assert_ok().operation.id;
    team.run(large()).await.assert_ok();
    let talkative = team.run(team.up("talkative").config("lines", "50000")).await.assert_ok().operation.id;

    let pages = [
        ("a stack of 5,000 resources", "/stacks/shop/large".into(), ".tree a", "5000", true),
        ("their preview", format!("/operations/{preview}"), ".steps b", "5000", false),
        ("a log of 50,000 lines", format!("/operations/{talkative}"), ".log div", "50000", true),
    ];
    let measure = |(what, path, selector, count, has_goal): (&str, String, &str, &str, bool)| {
        let browser = Script::in_browser("measure", &served.url, &[&team.token, &path, selector, count]);
        let milliseconds: u64 = browser.finish().assert_ok().stdout.trim().parse().unwrap();
        let text = format!("The console opens {what} in {milliseconds} ms");
        if has_goal { Figure::within(milliseconds < GOAL_MILLISECONDS, text) } else { Figure::of(text) }
    };
    pages.map(measure).into()
}
