//! The commands that talk to a running server.

use std::io::Read;
use std::process::{Command, Stdio};

use crate::harness::*;

/// `muster` with these arguments, pointed at the first node with this caller's credential.
pub fn command(app: &TestApp, caller: &Caller, args: &[&str]) -> Command {
    let mut command = muster(args);
    command
        .env("MUSTER_URL", app.node(0).url())
        .envs(caller.credential.iter().map(|key| ("MUSTER_KEY", key)));
    command
}

/// What a command that must succeed prints.
pub async fn output(mut command: Command) -> String {
    let process = Process::spawn(&mut command);
    assert!(process.exit().await.success(), "{command:?} failed: {}", process.stderr());
    process.stdout()
}

pub async fn json_output(mut command: Command) -> Value {
    command.arg("--json");
    serde_json::from_str(&output(command).await).unwrap()
}

/// What a command that must fail says.
pub async fn complaint(mut command: Command) -> String {
    let process = Process::spawn(&mut command);
    let status = process.exit().await;
    assert!(matches!(status.code(), Some(1 | 2)), "{command:?} ended with {status}: {}", process.stderr());
    process.stderr()
}

/// The words of the line that starts with `first`.
#[track_caller]
fn row<'a>(table: &'a str, first: &str) -> Vec<&'a str> {
    let mut rows = table.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    rows.find(|words| words.first() == Some(&first))
        .unwrap_or_else(|| panic!("no row for {first} in\n{table}"))
}

#[tokio::test]
async fn sessions_are_listed_by_filter_and_sort_even_when_full() {
    let app = TestApp::start().await;
    let address = json!({"host": "203.0.113.7", "port": 7777});
    let full = app
        .server()
        .create(json!({"name": "Full", "public_slots": 1, "region": "eu", "address": address}))
        .await;
    let open = app.server().create(json!({"public_slots": 8, "region": "eu"})).await;
    app.server().create(json!({"public_slots": 8, "region": "us"})).await;
    app.server().register(&full, &app.player().await).await.expect_ok();
    let list = || {
        command(
            &app,
            &app.server(),
            &["sessions", "list", "--filter", "region = 'eu'", "--sort", "-public_slots"],
        )
    };

    let (table, page) = (output(list()).await, json_output(list()).await);

    assert_eq!(row(&table, id(&full))[1..], ["pending", "1/1", "eu", "-", "203.0.113.7:7777", "Full"]);
    assert_eq!(each(&page["items"], "id"), [id(&open), id(&full)]);
}

#[tokio::test]
async fn a_limit_beyond_one_page_is_followed_through_the_cursors() {
    let app = TestApp::start().await;
    let server = app.server();
    futures_util::future::join_all(
        (0..205).map(|_| server.create(json!({"public_slots": 1, "ttl_secs": 600}))),
    )
    .await;

    let table = output(command(&app, &server, &["sessions", "list", "--limit", "203"])).await;

    let ids: std::collections::HashSet<_> = table.lines().filter(|line| line.contains("pending")).collect();
    assert_eq!(ids.len(), 203);
    assert!(table.contains("203 of 205"), "{table}");
}

#[tokio::test]
async fn a_missing_session_is_explained() {
    let app = TestApp::start().await;
    let session = app.server().create(json!({"public_slots": 2, "build": "1", "advertise": false})).await;

    let why =
        output(command(&app, &app.admin(), &["sessions", "list", "--build", "2", "--explain", id(&session)]))
            .await;
    let hidden = json_output(command(&app, &app.admin(), &["sessions", "list", "--hidden"])).await;

    assert!(why.contains("not_advertised") && why.contains("other_build"), "{why}");
    assert_eq!(each(&hidden["items"], "id"), [id(&session)]);
}

#[tokio::test]
async fn a_session_is_shown_destroyed_and_remembered() {
    let app = TestApp::start().await;
    let session = app.server().create(json!({"public_slots": 2, "attributes": {"map": "Harbor"}})).await;
    app.server().register(&session, &app.player().await).await.expect_ok();
    let run = |verb| command(&app, &app.admin(), &["sessions", verb, id(&session)]);

    let shown = output(run("show")).await;
    assert_eq!(json_output(run("show")).await, app.admin().view(&session).await);
    output(run("destroy")).await;

    assert_eq!(row(&shown, "attributes"), ["attributes", "map=Harbor"]);
    assert_eq!(row(&shown, "player-1")[1], "registered");
    let gone = app.admin().read(&session).await.expect_error("session_not_found");
    assert!(complaint(run("show")).await.contains(text(&gone["desc"])));
    assert_eq!(each(&json_output(run("history")).await["items"], "type").last(), Some(&"session.destroyed"));
}

#[tokio::test]
async fn a_watch_prints_each_change_and_ends_with_the_session() {
    let app = TestApp::start().await;
    let session = app.server().create(json!({"public_slots": 2})).await;
    let watch = Process::spawn(&mut command(&app, &app.server(), &["sessions", "watch", id(&session)]));
    let sees = async |change: &str| watch.line(change, |line| line.contains(change).then_some(())).await;

    sees("pending  0/2").await;
    app.server().register(&session, &app.player().await).await.expect_ok();
    sees("player player-1: - -> registered").await;
    app.server().start(&session).await.expect_ok();
    sees("state: pending -> in_progress").await;
    app.server().destroy(&session).await.expect_ok();

    sees("gone: destroyed").await;
    assert!(watch.exit().await.success());
}

#[tokio::test]
async fn a_watch_outlasts_an_outage() {
    let app = TestApp::builder().proxied().start().await;
    let session = app.server().create(json!({"public_slots": 2})).await;
    let watch =
        Process::spawn(&mut command(&app, &app.server(), &["sessions", "watch", id(&session), "--json"]));
    let state = |line: &str| Some(serde_json::from_str::<Value>(line).ok()?["state"].take());
    watch.line("the session", state).await;

    app.proxy().cut();
    watch.line("that it still tries", |line| line.contains("still trying").then_some(())).await;
    app.proxy().restore();
    eventually("the node is back", async || app.server().start(&session).await.is_ok()).await;

    watch.line("the start", |line| state(line).filter(|state| state == "in_progress")).await;
}

#[tokio::test]
async fn a_player_is_shown_with_what_the_key_may_see() {
    let app = TestApp::start().await;
    let who = "EOS/a b?#%";
    let session = app.server().create(json!({"name": "Arena", "public_slots": 2})).await;
    app.player_named(who).await.join(&session).await.expect_ok();

    let for_backend = json_output(command(&app, &app.backend(), &["players", "show", who])).await;
    let for_server = output(command(&app, &app.server(), &["players", "show", who])).await;

    assert_eq!(each(&for_backend["events"], "type"), ["player.joined"]);
    assert_eq!(row(&for_server, id(&session))[1..], ["game", "seated", "pending", "1/2", "Arena"]);
    assert!(for_server.contains("history needs a backend or admin key"), "{for_server}");
}

#[tokio::test]
async fn a_key_is_created_listed_and_revoked_by_a_name_that_only_it_has() {
    let app = TestApp::start().await;
    let keys = |args: &[&str]| command(&app, &app.admin(), &[&["keys"], args].concat());

    let secret = output(keys(&["create", "fleet", "--role", "server"])).await;
    let fleet = app.anonymous().holding("fleet", secret.trim());
    fleet.create(json!({"public_slots": 1})).await;
    let twin = json_output(keys(&["create", "fleet", "--role", "server"])).await;
    let listed = output(keys(&["list"])).await;
    assert!(complaint(keys(&["revoke", "fleet"])).await.contains("2 keys are named"));
    output(keys(&["revoke", id(&twin)])).await;
    output(keys(&["revoke", "FLEET"])).await;

    assert_eq!(row(&listed, id(&twin))[1..3], ["fleet", "server"]);
    assert!(!listed.contains(secret.trim()));
    fleet.search(json!({})).await.expect_error("unauthenticated");
}

#[tokio::test]
async fn a_printed_token_signs_its_player_in() {
    let app = TestApp::start().await;

    let token =
        output(command(&app, &app.backend(), &["token", "76561198000000001", "--display-name", "Owl"])).await;

    let me = app.anonymous().holding("", token.trim()).get("/v1/players/me").await.expect_ok();
    assert_eq!([&me["player_id"], &me["display_name"]], ["76561198000000001", "Owl"]);
}

#[tokio::test]
async fn players_text_cannot_command_the_terminal() {
    let app = TestApp::start().await;
    let (name, motd) = ("夜\u{202e}evil\u{2066}", "\u{1b}[2J\u{9b}31m\r\nforged row\u{7f}");
    let player = app.player_named(name).await;
    let session = player.create(json!({"name": name, "public_slots": 2, "attributes": {"motd": motd}})).await;

    for args in [&["sessions", "list"][..], &["sessions", "show", id(&session)], &["players", "show", name]] {
        for form in [&[][..], &["--json"]] {
            let printed = output(command(&app, &app.admin(), &[args, form].concat())).await;
            assert!(printed.contains("夜\\u202eevil\\u2066"), "{printed}");
            assert!(
                !printed.contains(['\u{202e}', '\u{2066}', '\u{1b}', '\u{9b}', '\r', '\u{7f}']),
                "{printed:?}"
            );
            assert!(!printed.contains("\nforged"), "{printed}");
        }
    }
    let shown = json_output(command(&app, &app.admin(), &["sessions", "show", id(&session)])).await;
    assert_eq!([&shown["name"], &shown["attributes"]["motd"]], [name, motd]);
}

#[tokio::test]
async fn a_reader_that_leaves_early_is_no_failure() {
    let app = TestApp::start().await;
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut list = command(&app, &app.admin(), &["keys", "list"]);
    let mut child = list.stdout(writer).stderr(Stdio::piped()).spawn().unwrap();

    let mut said = String::new();
    child.stderr.take().unwrap().read_to_string(&mut said).unwrap();

    assert!(child.wait().unwrap().success());
    assert_eq!(said, "");
}

#[tokio::test]
async fn a_failure_says_what_to_do() {
    let app = TestApp::start().await;
    let url = app.node(0).url();
    let list = |flags: &[&str]| command(&app, &app.server(), &[&["sessions", "list"], flags].concat());
    let refusal = app.server().get("/v1/keys").await.expect_error("forbidden");

    assert!(
        complaint(command(&app, &app.server(), &["keys", "list"])).await.contains(text(&refusal["desc"]))
    );
    assert!(complaint(command(&app, &app.anonymous(), &["keys", "list"])).await.contains("MUSTER_KEY"));
    assert!(complaint(list(&["--filter", "regoin = 'eu'"])).await.contains("region"));
    assert!(
        complaint(list(&["--url", "ftp://localhost"])).await.contains("expected an http or https address")
    );
    output(list(&["--url", url.trim_start_matches("http://"), "--key", &format!("{ADMIN_KEY}\r\n")])).await;
    app.node(0).kill();
    assert!(complaint(list(&[])).await.contains(&format!("cannot reach {url}")));
}

#[tokio::test]
async fn help_gives_an_example_and_never_the_key() {
    let commands = "sessions list,sessions show,sessions watch,sessions history,sessions destroy,players show,\
                    keys create,keys list,keys revoke,queues list,queues apply,queues simulate,token,host,bench";
    for name in commands.split(',') {
        let mut help = muster(&name.split(' ').chain(["--help"]).collect::<Vec<_>>());
        help.env("MUSTER_KEY", ADMIN_KEY);

        let help = output(help).await;

        assert!(
            help.split("Example").nth(1).is_some_and(|rest| rest.contains(&format!("muster {name}"))),
            "{help}"
        );
        assert!(!help.contains(ADMIN_KEY), "{help}");
    }
}
