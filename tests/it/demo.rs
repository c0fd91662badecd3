//! `muster dev --demo`.

use std::path::Path;

use crate::harness::*;

struct Demo {
    node: Node,
    admin: Caller,
}

impl Demo {
    async fn start(data_dir: &Path) -> Self {
        let mut command = muster(&["dev", "--demo", "--listen", "127.0.0.1:0", "--admin-key", ADMIN_KEY]);
        command.args(["--log", "info", "--data-dir"]).arg(data_dir);
        let node = Node::start(command).await;
        Self { admin: Caller::of(&node).holding("admin", ADMIN_KEY), node }
    }

    async fn sessions(&self, kind: &str, filter: &str) -> Vec<String> {
        let include = ["full", "closed", "hidden"];
        self.admin.find(json!({"type": kind, "filter": filter, "include": include, "limit": 200})).await
    }

    async fn shows(&self, kind: &str, filter: &str) {
        eventually(filter, async || !self.sessions(kind, filter).await.is_empty()).await;
    }

    async fn stop(self) {
        let log = self.node.log();
        assert!(!log.contains("a demo request was refused") && !log.contains(r#""status":429"#), "{log}");
        self.node.terminate();
        assert!(self.node.exit().await.success());
    }
}

#[tokio::test]
async fn the_demo_shows_every_kind_of_play_and_comes_back_without_doubles() {
    let folder = tempfile::tempdir().unwrap();
    let data_dir = folder.path().join("data");
    let demo = Demo::start(&data_dir).await;

    for host in ["server", "community", "player"] {
        demo.shows("game", &format!("host.kind = '{host}' and player_count > 1")).await;
    }
    demo.shows("party", "player_count > 1").await;
    demo.shows("game", "name contains 'Arena' and state = 'in_progress' and player_count > 1").await;
    eventually("a duel has been rated", async || {
        let duellists =
            (24..33).map(|n| demo.admin.get(&format!("/v1/players/demo-{n}/ratings")).into_future());
        futures_util::future::join_all(duellists).await.iter().any(|reply| reply.body["items"][0].is_object())
    })
    .await;
    let before = demo.sessions("game", "dedicated").await;
    demo.stop().await;

    let demo = Demo::start(&data_dir).await;
    eventually("every server has listed itself anew", async || {
        let now = demo.sessions("game", "dedicated").await;
        now.len() == before.len() && now.iter().all(|id| !before.contains(id))
    })
    .await;
    let keys = demo.admin.get("/v1/keys").await.expect_ok();
    assert_eq!(each(&keys["items"], "name").iter().filter(|name| **name == "demo-fleet").count(), 1);
    demo.stop().await;
}
