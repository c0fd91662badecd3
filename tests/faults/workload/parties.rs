//! Stories of playing together. Each has players of its own, so it knows what every reply must be.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::Workload;
use crate::client::{Client, Person, list};
use crate::history::Session;

struct Party {
    id: Session,
    leader: Person,
    friends: [Person; 2],
}

/// Two parties race for a session with room for one. The winners lose a member to a kick, then their leader.
pub fn evening(load: &Workload, client: &mut Client) -> Result<()> {
    let parties = [gather(client)?, gather(client)?];
    let settings = json!({"type": "raid", "public_slots": 5, "ttl_secs": 600, "seat_ttl_secs": 600});
    let raid = client.post(&load.server_key, "/v1/sessions", settings)?.ok()?.session()?;

    let join = format!("/v1/sessions/{raid}/join");
    let replies =
        client.race(|client, n| client.post(&parties[n].leader.token, &join, json!({"with_party": true})))?;
    let refusals = replies.each_ref().map(|reply| reply.refusal());
    let one_won = matches!(refusals, [None, Some("session_full")] | [Some("session_full"), None]);
    ensure!(one_won, "two parties of 3 raced for 5 slots of {raid}, and got {refusals:?}");
    for (party, refusal) in parties.iter().zip(refusals) {
        for friend in &party.friends {
            let reserved = list(&sessions_of(client, friend)?["raid"]["reserved_sessions"]).len();
            ensure!(reserved == usize::from(refusal.is_none()), "party {} was split at {raid}", party.id);
        }
    }
    client.delete(&load.server_key, &format!("/v1/sessions/{raid}"))?.ok()?;

    let [first, second] = &parties;
    migrate(client, first)?;
    kick(client, second)?;
    load.pause(client, 40.0);
    Ok(())
}

/// Two players find or create the same session at once.
pub fn quick_join(load: &Workload, client: &mut Client) -> Result<()> {
    let players = [client.sign_in()?, client.sign_in()?];
    let create = json!({"public_slots": 2, "ttl_secs": 600, "seat_ttl_secs": 600});
    let request = json!({"type": "duel", "build": players[0].id.to_string(), "create": create});

    let [first, second] = client.race(|client, n| {
        client.post(&players[n].token, "/v1/quick-join", request.clone())?.ok()?.session()
    })?;

    ensure!(first == second, "two players who quick-joined at once were put in {first} and {second}");
    client.delete(&client.stage.admin_key, &format!("/v1/sessions/{first}"))?.ok()?;
    load.pause(client, 40.0);
    Ok(())
}

fn gather(client: &mut Client) -> Result<Party> {
    let leader = client.sign_in()?;
    let settings = json!({"type": "party", "private_slots": 3, "ttl_secs": 600, "seat_ttl_secs": 600});
    let id = client.post(&leader.token, "/v1/sessions", settings)?.ok()?.session()?;
    let friends = [client.sign_in()?, client.sign_in()?];
    for friend in &friends {
        let invite = json!({"player_id": friend.id.to_string()});
        client.post(&leader.token, &format!("/v1/sessions/{id}/invites"), invite)?.ok()?;
        let pending = &sessions_of(client, friend)?["party"]["pending_invites"];
        ensure!(
            pending.get(id.to_string()).is_some(),
            "player {} does not see the invite to {id}",
            friend.id
        );
        client.post(&friend.token, &format!("/v1/sessions/{id}/join"), json!({}))?.ok()?;
    }
    Ok(Party { id, leader, friends })
}

fn migrate(client: &mut Client, party: &Party) -> Result<()> {
    let path = format!("/v1/sessions/{}", party.id);
    client.post(&party.leader.token, &format!("{path}/leave"), json!({}))?.ok()?;
    let heir = &party.friends[0];
    for friend in &party.friends {
        let host = client.get(&friend.token, &path)?.ok()?.body["host"]["id"].clone();
        ensure!(
            host == json!(heir.id.to_string()),
            "party {} should pass to {}, not {host}",
            party.id,
            heir.id
        );
    }
    client.delete(&heir.token, &path)?.ok().map(drop)
}

fn kick(client: &mut Client, party: &Party) -> Result<()> {
    let (path, outcast) = (format!("/v1/sessions/{}", party.id), &party.friends[0]);
    let kick = json!({"player_id": outcast.id.to_string(), "ban": true});
    client.post(&party.leader.token, &format!("{path}/kick"), kick)?.ok()?;
    let left = sessions_of(client, outcast)?;
    ensure!(left == json!({}), "player {} was kicked, and still has {left}", outcast.id);
    let again = client.post(&outcast.token, &format!("{path}/join"), json!({}))?;
    ensure!(again.refusal() == Some("banned"), "player {} was banned, and got {}", outcast.id, again.body);
    client.delete(&party.leader.token, &path)?.ok().map(drop)
}

fn sessions_of(client: &mut Client, player: &Person) -> Result<Value> {
    let reply = client.get(&player.token, &format!("/v1/players/{}/sessions", player.id))?.ok()?;
    Ok(reply.body["sessions"].clone())
}
