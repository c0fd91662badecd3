//! A command that cannot run says why in a clear line, and exits non-zero.

use std::net::TcpListener;
use std::process::Command;

use crate::harness::*;

/// What the command said as it failed.
async fn complaint(command: &mut Command) -> String {
    let process = Process::spawn(command);
    let status = process.exit().await;
    assert!(status.code().is_some_and(|code| code != 0 && code != 101), "{status}: {}", process.stderr());
    assert_eq!(process.stdout(), "");
    process.stderr()
}

#[tokio::test]
async fn a_wrong_flag_or_value_is_named() {
    let database = Database::create().await;

    for (args, named) in [
        (&["--alow-guests"][..], "--allow-guests"),
        (&["--listen", "nowhere at all"], "--listen"),
        (&["--rate-limit", "fast"], "--rate-limit"),
        (&["--trusted-proxies", "10.0.0.0/99"], "--trusted-proxies"),
        (&["--admin-key", "twenty-three-characters"], "24"),
    ] {
        let said = complaint(
            muster(&["serve"])
                .env("MUSTER_LISTEN", "127.0.0.1:0")
                .args(args)
                .env("DATABASE_URL", database.url()),
        )
        .await;
        assert!(said.contains(named) && !said.contains("twenty-three"), "{said}");
    }
    for command in ["serve", "migrate"] {
        assert!(complaint(&mut muster(&[command])).await.contains("DATABASE_URL"));
    }
}

#[tokio::test]
async fn a_port_in_use_is_named() {
    let database = Database::create().await;
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();

    let said = complaint(muster(&["serve", "--listen", &address]).env("DATABASE_URL", database.url())).await;

    assert!(said.lines().count() == 1 && said.contains(&address) && said.contains("--listen"), "{said}");
}

#[tokio::test]
async fn a_database_that_cannot_be_used_is_named_without_its_password() {
    let database = Database::create().await;
    let dead = Proxy::to(database.url()).await;
    dead.cut();
    let mut hung_up = url::Url::parse(dead.url()).unwrap();
    hung_up.set_password(Some("hunter2")).unwrap();

    for (url, named) in [
        (hung_up.to_string(), "127.0.0.1"),
        (database.url().replace("muster_test_", "missing_"), "missing_"),
        ("hunter2 is no URL".to_owned(), "DATABASE_URL"),
    ] {
        for args in [&["serve", "--listen", "127.0.0.1:0"][..], &["migrate"]] {
            let said = complaint(muster(args).env("DATABASE_URL", &url)).await;
            assert!(said.lines().count() == 1 && said.contains(named) && !said.contains("hunter2"), "{said}");
        }
    }
}
