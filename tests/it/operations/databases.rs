//! Databases as hosts really set them up. What needs a standby, TLS or a wrong clock is in `tests/faults/setups`.

use std::time::Duration;

use futures_util::future::join_all;
use url::Url;

use crate::harness::*;

/// Returns the one line with which a node refuses to start.
async fn refusal_to_start(database_url: &str) -> String {
    let node =
        Process::spawn(muster(&["serve", "--listen", "127.0.0.1:0"]).env("DATABASE_URL", database_url));
    assert!(!node.exit().await.success());
    assert_eq!(node.stderr().lines().count(), 1, "{}", node.stderr());
    node.stderr()
}

/// Sets a default of the database, and ends the connections that began without it.
async fn set_default(database: &Database, setting: &str) {
    let alter =
        format!("DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET {setting}', current_database()); END $$");
    database.execute(&format!("BEGIN READ WRITE; {alter}; COMMIT")).await;
    let others = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()";
    database.execute(others).await;
}

/// Makes a role with no privileges that is named after the database, and returns its name and its URL.
async fn plain_role(database: &Database) -> (String, String) {
    let mut url = Url::parse(database.url()).unwrap();
    let name = url.path()[1..].to_owned();
    database.execute(&format!("CREATE ROLE {name} LOGIN PASSWORD 'plain'")).await;
    url.set_username(&name).and(url.set_password(Some("plain"))).unwrap();
    (name, url.into())
}

#[tokio::test]
async fn every_write_succeeds_whatever_the_default_isolation() {
    for level in ["repeatable read", "serializable"] {
        let database = Database::create().await;
        set_default(&database, &format!("default_transaction_isolation = \"{level}\"")).await;
        let app = TestApp::builder().nodes(3).start_on(database).await;
        let session = app.server().create(json!({"public_slots": 200, "ttl_secs": 600})).await;

        let register_some = async |node: usize| {
            let server = app.server().on(&app.node(node % 3));
            for n in 0..20 {
                let player = format!("{node}-{n}");
                server
                    .post(&path(&session, "/players"), json!({"player_id": player}))
                    .idempotency_key(&player)
                    .await
                    .expect_ok();
                server.history(&session).await;
            }
        };
        join_all((0..6).map(register_some)).await;

        assert_eq!(app.server().view(&session).await["player_count"], 120, "{level}");
    }
}

/// Rewrites a table's rows, and commits that only once a statement of a node's waits for one of them. At a stricter level
/// than read committed, Postgres then undoes that statement.
async fn collide_on(database: &Database, table: &str, column: &str) -> impl Future<Output = ()> {
    let mut rival = database.connect().await;
    let rewrite = format!("BEGIN ISOLATION LEVEL READ COMMITTED; UPDATE {table} SET {column} = {column}");
    sqlx::raw_sql(sqlx::AssertSqlSafe(rewrite)).execute(&mut rival).await.unwrap();
    async move {
        let waiting =
            "SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))";
        let is_waited_for = async || !sqlx::raw_sql(waiting).fetch_all(&mut rival).await.unwrap().is_empty();
        eventually("a node waits for the row", is_waited_for).await;
        sqlx::raw_sql("COMMIT").execute(&mut rival).await.unwrap();
    }
}

#[tokio::test]
async fn a_statement_that_a_strict_isolation_undoes_stops_neither_a_start_nor_a_job() {
    let database = Database::create().await;
    set_default(&database, "default_transaction_isolation = serializable").await;
    let app = TestApp::builder().start_on(database).await;
    let (database, node) = (&app.database, app.node(0));

    // A node that starts deletes the hold of one that died long ago.
    database.execute("INSERT INTO feed_holds VALUES (gen_random_uuid(), 0, now() - interval '1 day')").await;
    tokio::join!(collide_on(database, "feed_holds", "seq").await, node.restart());

    // It then reports itself again and again.
    let last_report = async || database.rows("SELECT max(seen_at), count(*) FROM nodes").await.remove(0);
    let started = last_report().await;
    eventually("it reports itself", async || last_report().await != started).await;
    collide_on(database, "nodes", "name").await.await;
    let collided = last_report().await;
    eventually("it reports itself again", async || last_report().await != collided).await;

    assert!(!node.log().contains("could not serialize"), "{}", node.log());
}

#[tokio::test]
async fn a_node_on_a_read_only_database_is_not_ready_and_says_why() {
    let app = TestApp::start().await;
    let create = || app.server().try_create(json!({"public_slots": 2}));
    let blames_read_only =
        |reply: Reply| reply.status == 503 && text(&reply.body["desc"]).contains("read-only");

    set_default(&app.database, "default_transaction_read_only = on").await;

    eventually("it is not ready", async || blames_read_only(app.anonymous().get("/readyz").await)).await;
    assert!(blames_read_only(create().await));
    assert!(refusal_to_start(app.database.url()).await.contains("name a primary that takes writes"));
    set_default(&app.database, "default_transaction_read_only = off").await;
    eventually("it is ready", async || app.anonymous().get("/readyz").await.is_ok()).await;
    eventually("it takes writes", async || create().await.is_ok()).await;
}

#[tokio::test]
async fn a_schema_that_cannot_take_the_tables_gets_a_cure_that_works() {
    let database = Database::create().await;
    let (role, role_url) = plain_role(&database).await;
    database.execute("CREATE TABLE sessions (theirs text)").await;

    for url in [database.url(), &role_url] {
        let line = refusal_to_start(url).await;
        assert!(line.contains("?options=-csearch_path%3D<schema>") && !line.contains("at line"), "{line}");
    }

    database.execute(&format!("CREATE SCHEMA own AUTHORIZATION {role}")).await;
    let mut serve = muster(&["serve", "--listen", "127.0.0.1:0"]);
    serve.env("DATABASE_URL", format!("{role_url}?options=-csearch_path%3Down"));
    Caller::of(&Node::start(serve).await).get("/readyz").await.expect_ok();
}

#[tokio::test]
async fn a_url_in_the_style_of_psql_works_or_names_the_cure() {
    let database = Database::create().await;
    for (url, cure) in [
        (
            "postgres://muster@127.0.0.1:1,127.0.0.1:2/muster",
            "give one name that always leads to the primary",
        ),
        ("postgres:///muster?host=127.0.0.1,127.0.0.2", "give one name that always leads to the primary"),
        ("postgres://muster@127.0.0.1:1/muster?target_session_attrs=standby", "Muster needs the primary"),
        (
            "postgres://muster@127.0.0.1:1/muster?sslmode=require&sslrootcert=system",
            "needs sslmode=verify-full",
        ),
        (
            "postgres://muster@127.0.0.1:1/muster?sslmode=require&sslrootcert=/no/such.pem",
            "the file that sslrootcert names",
        ),
    ] {
        assert!(refusal_to_start(url).await.contains(cure), "{url}");
    }

    let mut serve = muster(&["serve", "--listen", "127.0.0.1:0"]);
    serve.env("DATABASE_URL", format!("{}?target_session_attrs=read-write", database.url()));
    assert!(!Node::start(serve).await.log().contains("WARN"));
}

#[tokio::test]
async fn leases_end_and_matches_form_when_postgres_has_no_connection_to_give() {
    let database = Database::create().await;
    let (role, role_url) = plain_role(&database).await;
    database.execute(&format!("GRANT ALL ON SCHEMA public TO {role}")).await;
    let mut serve = muster(&["serve", "--listen", "127.0.0.1:0", "--admin-key", ADMIN_KEY, "--allow-guests"]);
    serve.env("DATABASE_URL", role_url);
    let nobody = Caller::of(&Node::start(serve).await);
    let admin = nobody.holding("admin", ADMIN_KEY);
    admin.put("/v1/queues/duel", json!({"teams": {"count": 2, "max_size": 1}})).await.expect_ok();
    admin.create(json!({"type": "silent", "public_slots": 2, "ttl_secs": 300, "grace_secs": 0})).await;

    database
        .execute(&format!(
            "ALTER ROLE {role} CONNECTION LIMIT 0; COMMIT;
             SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE usename = '{role}' AND query !~ 'read_feed|commit_batch';
             UPDATE clock SET now_ms = now_ms + 300000"
        ))
        .await;

    eventually("the lease ends", async || admin.find(json!({"type": "silent"})).await.is_empty()).await;
    let mut guest = nobody.clone();
    for _ in 0..2 {
        guest = nobody.signed_in(&nobody.post("/v1/auth/guest", json!({})).await.expect_ok());
        guest.post("/v1/tickets", json!({"queue": "duel"})).await.expect_ok();
    }
    eventually("the guests are matched", async || guest.sessions().await["game"].is_object()).await;
}

#[tokio::test]
async fn a_node_whose_load_outlasts_the_feed_still_gets_ready() {
    let app = TestApp::builder().nodes(2).start().await;
    let (writer, slow) = (app.server(), app.node(1));
    let session = writer.create(json!({"public_slots": 2, "ttl_secs": 600})).await;
    // To the job that prunes, each of these steps is more than the 30 s for which the feed is kept.
    let write_and_age_the_feed = async || {
        writer.request("POST", &path(&session, "/code")).await.expect_ok();
        app.database.execute("UPDATE feed SET at = at - interval '1 minute' WHERE seq > 0").await;
        tokio::time::sleep(Duration::from_millis(100)).await;
    };
    slow.freeze();
    let oldest =
        async || app.database.rows("SELECT min(seq) AS seq FROM feed").await[0]["seq"].as_i64().unwrap();
    let frozen_at = app.database.rows("SELECT max(seq) AS seq FROM feed").await[0]["seq"].as_i64().unwrap();
    eventually("the frozen node's position is pruned", async || {
        write_and_age_the_feed().await;
        oldest().await > frozen_at + 3
    })
    .await;
    let slow_load = "CREATE OR REPLACE FUNCTION wait_until_durable() RETURNS boolean LANGUAGE sql AS
                     $$ SELECT pg_sleep(5) WHERE current_query() LIKE '%FROM seats%'; SELECT true $$";
    app.database.execute(slow_load).await;

    slow.thaw();

    eventually("it has loaded", async || {
        write_and_age_the_feed().await;
        writer.on(&slow).read(&session).await.is_ok()
    })
    .await;
    assert_eq!(slow.log().matches("loading it afresh").count(), 1, "{}", slow.log());
}

#[tokio::test]
async fn nothing_is_shown_of_a_commit_until_it_is_durable() {
    let app = TestApp::builder().nodes(2).start().await;
    let (writer, reader) = (app.server(), app.server().on(&app.node(1)));
    let session = writer.create(json!({"public_slots": 2, "ttl_secs": 600})).await;
    // This keeps every commit from being marked, as a flush that never ends would.
    let mut holder = app.database.connect().await;
    sqlx::raw_sql("BEGIN; LOCK durable_marks IN SHARE MODE").execute(&mut holder).await.unwrap();
    let stored_by_hand = format!(
        "SELECT take_turn(); INSERT INTO feed (seq, stamp, keys, format, changes) SELECT max(seq) + 1, 1, '{{}}', 2, '{}' FROM feed",
        json!({"changes": [{"kind": "session", "id": id(&session), "doc": null, "seats": [], "vacated": []}], "storage_charges": []})
    );
    app.database.execute(&stored_by_hand).await;

    assert_eq!(reader.view(&session).await, session);

    sqlx::raw_sql("COMMIT").execute(&mut holder).await.unwrap();
    eventually("the commit shows", async || reader.read(&session).await.status == 404).await;
}

#[tokio::test]
async fn a_commit_reads_only_its_own_rows_even_if_the_tables_were_empty_when_analysed() {
    let app = TestApp::start().await;
    let emptied = "INSERT INTO sessions SELECT gen_random_uuid(), 0, 1, 2, '' FROM generate_series(1, 10000);
                   INSERT INTO players SELECT n, 2, '' FROM generate_series(1, 10000) n;
                   INSERT INTO leases SELECT n, 0 FROM generate_series(1, 10000) n;
                   DELETE FROM sessions; DELETE FROM players; DELETE FROM leases";
    app.database.execute(emptied).await;
    app.database.execute("ANALYZE").await;
    let server = app.server();
    let settings = json!({"public_slots": 500, "ttl_secs": 600});
    let session =
        futures_util::future::join_all((0..100).map(|_| server.create(settings.clone()))).await.remove(0);
    let players = Vec::from_iter((0..500).map(|n| json!({"player_id": format!("player-{n}")})));
    server.put(&path(&session, "/players"), json!({"players": players})).await.expect_ok();

    for n in 0..20 {
        server.delete(&path(&session, &format!("/players/player-{n}"))).await.expect_ok();
    }

    let counts = async |table: &str| {
        app.database
            .rows(&format!("SELECT * FROM pg_stat_user_tables WHERE relname = '{table}'"))
            .await
            .remove(0)
    };
    eventually("Postgres has counted the deletions", async || counts("seats").await["n_tup_del"] == 20).await;
    for table in ["sessions", "seats", "players", "leases"] {
        let counts = counts(table).await;
        assert!(counts["idx_tup_fetch"].as_u64().unwrap() < 100, "{counts}");
    }
}
