//! This module says what rules work on: the stored records, with the changes of one batch laid over them.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use chrono::{DateTime, Utc};
use foldhash::{HashMap, HashSet};
use rand::RngExt;
use rand::rngs::StdRng;
use serde_json::Value;
use smol_str::SmolStr;
use uuid::Uuid;

use super::audit;
use super::storage_cost::StorageCost;
use crate::domain::{
    AuditEntry, AuditType, Caller, ColdRecord, ErrorCode, Event, EventType, HoldingsByPayer, Identity, KeyId,
    Lease, LiveRecord, Name, Payer, Player, PlayerId, Record, RecordKey, Records, Refusal, Session,
    SessionId, Stored, Time, Tombstone, not_found, session_not_found,
};

/// What a batch of rules has done. It is stored whole or not at all.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    /// `None` deletes the record.
    pub records: HashMap<RecordKey, Option<Record>>,
    /// How many milliseconds each lease has from the commit. `None` ends it.
    pub leases: HashMap<Lease, Option<i64>>,
    pub events: Vec<Event>,
    pub audit: Vec<AuditEntry>,
    /// Leases that the rules took to have run out, which the commit must confirm.
    pub lapsed: Vec<Lease>,
    /// How many bytes of the database each payer has used. Every node learns of this from the feed.
    pub storage_charges: Vec<(Payer, u64)>,
    /// The payers whose holdings have changed.
    pub changed_payers: Vec<Payer>,
}

/// What the committer has learnt from Postgres for one batch.
#[derive(Debug, Default)]
pub struct Fetched {
    /// The live records as other nodes' latest commits left them. The view gets those only once they are durable.
    pub unconfirmed: HashMap<RecordKey, Option<Record>>,
    pub cold: HashMap<RecordKey, Option<Record>>,
    /// Leases that turned out not to have run out.
    pub running: HashSet<Lease>,
    /// How many milliseconds each lease that a rule asked about has left. `None` if there is no such lease.
    pub time_left: HashMap<Lease, Option<i64>>,
}

impl Fetched {
    /// Returns a live record as the latest commit left it.
    pub fn latest<'a>(&'a self, stored: &'a Records, key: &RecordKey) -> Option<&'a Record> {
        self.unconfirmed.get(key).map_or_else(|| stored.find(key), Option::as_ref)
    }
}

/// The two clocks, read once for a batch.
#[derive(Clone, Copy, Debug)]
pub struct ClockReadings {
    pub wall: DateTime<Utc>,
    pub service_ms: i64,
}

/// A draft whose rules have all run.
#[derive(Default)]
pub struct BatchOutcome {
    pub changes: Changes,
    /// The batch stands only if none of these has changed meanwhile. It includes all that was written.
    pub reads: HashSet<RecordKey>,
    /// The batch also stands only if the holdings of these payers have not changed, since a rule checked their limits.
    pub checked_payers: HashSet<Payer>,
    /// Cold records that a rule asked for in vain. If there are any, fetch them and run the batch again.
    pub missing: HashSet<RecordKey>,
    /// Leases whose time left a rule asked for in vain. They too must be fetched before the batch is run again.
    pub missing_leases: HashSet<Lease>,
}

/// A rule has asked for something that the committer has yet to fetch from Postgres.
#[derive(Debug)]
pub struct NotFetched;

/// No caller sees this refusal, since a batch in which anything was missing is run again.
impl From<NotFetched> for Refusal {
    fn from(_: NotFetched) -> Self {
        ErrorCode::Unavailable.because("a record was not fetched in time; try again")
    }
}

pub struct Draft<'a> {
    stored: &'a Records,
    fetched: &'a Fetched,
    moment: ClockReadings,
    rng: &'a mut StdRng,
    /// The rules that have succeeded so far.
    batch: BatchOutcome,
    /// The rule that is running.
    step: Changes,
    time_to_store: Duration,
    actor: Option<SmolStr>,
    acting_player: Option<PlayerId>,
    acting_key: Option<(Name, Option<KeyId>)>,
    /// How the unconfirmed commits, and the rules that have succeeded so far, have changed what each payer holds.
    holdings: HoldingsByPayer,
}

impl<'a> Draft<'a> {
    pub fn new(
        stored: &'a Records,
        fetched: &'a Fetched,
        moment: ClockReadings,
        rng: &'a mut StdRng,
    ) -> Self {
        let (batch, mut holdings) = (BatchOutcome::default(), HoldingsByPayer::default());
        for (key, record) in &fetched.unconfirmed {
            holdings.replace(stored.find(key), record.as_ref());
        }
        Self {
            stored,
            fetched,
            moment,
            rng,
            batch,
            step: Changes::default(),
            time_to_store: Duration::ZERO,
            actor: None,
            acting_player: None,
            acting_key: None,
            holdings,
        }
    }

    /// Runs one rule on top of those before it. A refused rule leaves no trace.
    pub fn run<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T, Refusal>) -> Result<T, Refusal> {
        (self.step, self.time_to_store, self.actor, self.acting_player, self.acting_key) = Default::default();
        let result = rule(self).inspect_err(|_| self.step = Changes::default())?;
        for (payer, growth) in self.holdings_change().iter() {
            self.holdings.add(payer.clone(), growth, 1);
            self.batch.changes.changed_payers.push(payer.clone());
        }
        let (batch, step) = (&mut self.batch.changes, std::mem::take(&mut self.step));
        batch.records.extend(step.records);
        batch.leases.extend(step.leases);
        batch.events.extend(step.events);
        batch.audit.extend(step.audit);
        batch.lapsed.extend(step.lapsed);
        batch.storage_charges.extend(step.storage_charges);
        Ok(result)
    }

    /// Runs part of a rule, and undoes that part if it is refused.
    pub fn attempt<T>(&mut self, part: impl FnOnce(&mut Self) -> Result<T, Refusal>) -> Result<T, Refusal> {
        let before = self.step.clone();
        part(self).inspect_err(|_| self.step = before)
    }

    /// Runs part of a rule only for what it returns, and undoes it.
    pub fn dry_run<T>(&mut self, part: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.step.clone();
        let result = part(self);
        self.step = before;
        result
    }

    /// Refuses the running rule if it has taken some payer past a limit on what they hold. It is called after the
    /// rule, so that no rule has to remember it.
    pub fn check_holdings(&mut self, per_address: u32) -> Result<(), Refusal> {
        for (payer, growth) in self.holdings_change().iter() {
            let total = self.stored.holdings.of(payer).plus(self.holdings.of(payer), 1).plus(growth, 1);
            if growth.bytes > 0 || growth.sessions > 0 || growth.unconnected_seats > 0 {
                self.batch.checked_payers.insert(payer.clone());
                total.check_growth(growth, payer, per_address)?;
            }
        }
        Ok(())
    }

    /// Charges some payers for all that the running rule has written so far.
    pub fn charge_storage(&mut self, payers: impl Iterator<Item = Payer>, webhooks: usize) {
        let StorageCost { bytes, time } = StorageCost::of(&self.step, |key| self.before_step(key), webhooks);
        self.time_to_store = time;
        if bytes > 0 {
            self.step.storage_charges.extend(payers.map(|payer| (payer, bytes)));
        }
    }

    /// Returns about how long the last rule's changes will take to store, if they were charged for.
    pub fn time_to_store(&self) -> Duration {
        self.time_to_store
    }

    /// Returns whether all that the running rule has done is to take players out of their seats.
    pub fn only_frees_seats(&self) -> bool {
        !self.step.events.is_empty()
            && self.step.events.iter().all(|event| event.kind == EventType::PlayerLeft)
    }

    fn holdings_change(&self) -> HoldingsByPayer {
        let mut change = HoldingsByPayer::default();
        for (key, record) in &self.step.records {
            if key.counts_in_holdings() {
                change.replace(self.before_step(key), record.as_ref());
            }
        }
        change
    }

    fn before_step(&self, key: &RecordKey) -> Option<&Record> {
        self.batch
            .changes
            .records
            .get(key)
            .map_or_else(|| self.fetched.latest(self.stored, key), Option::as_ref)
    }

    pub fn finish(self) -> BatchOutcome {
        self.batch
    }

    /// Names the caller in this rule's events, and in the audit if they hold a key.
    pub fn act_as(&mut self, caller: &Caller, key_id: Option<KeyId>) {
        if let Identity::Key { name, .. } = &caller.identity {
            self.acting_key = Some((name.clone(), key_id));
        }
        self.actor = match &caller.identity {
            Identity::Player(profile) => Some(profile.player_id.as_str().into()),
            Identity::Key { name, .. } => Some(name.as_str().into()),
            Identity::Nobody => None,
        };
        self.acting_player = caller.player_id().cloned();
    }

    /// Returns the player whose call the running rule is, if it is a player's.
    pub fn acting_player(&self) -> Option<&PlayerId> {
        self.acting_player.as_ref()
    }

    /// Reads a live record. `None` means that there is none.
    pub fn get<T: LiveRecord>(&mut self, id: &T::Id) -> Option<Arc<T>> {
        let key = T::key(id);
        let record = match self.changed(&key) {
            Some(changed) => return changed.and_then(T::from_record).cloned(),
            None => self.fetched.latest(self.stored, &key),
        };
        self.batch.reads.insert(key);
        record.and_then(T::from_record).cloned()
    }

    /// Reads a cold record. `Ok(None)` means that there is none. A rule passes the error on, and is run again
    /// once the committer has fetched the record.
    pub fn fetch<T: ColdRecord>(&mut self, id: &T::Id) -> Result<Option<Arc<T>>, NotFetched> {
        let key = T::key(id);
        if let Some(changed) = self.changed(&key) {
            return Ok(changed.and_then(T::from_record).cloned());
        }
        let Some(record) = self.fetched.cold.get(&key) else {
            self.batch.missing.insert(key);
            return Err(NotFetched);
        };
        self.batch.reads.insert(key);
        Ok(record.as_ref().and_then(T::from_record).cloned())
    }

    /// Reads several cold records, so that the committer fetches all of them in one query.
    pub fn fetch_all<'i, T: ColdRecord<Id: 'i>>(
        &mut self,
        ids: impl IntoIterator<Item = &'i T::Id>,
    ) -> Result<Vec<Option<Arc<T>>>, NotFetched> {
        let results: Vec<_> = ids.into_iter().map(|id| self.fetch(id)).collect();
        results.into_iter().collect()
    }

    /// Returns what this batch has made of a record, if it has written or deleted it.
    fn changed(&self, key: &RecordKey) -> Option<Option<&Record>> {
        self.step.records.get(key).or_else(|| self.batch.changes.records.get(key)).map(Option::as_ref)
    }

    /// Deletes a live record and returns it, or refuses if there is none.
    pub fn remove<T: LiveRecord<Id: Display>>(&mut self, id: &T::Id) -> Result<Arc<T>, Refusal> {
        let record = self.get::<T>(id).ok_or_else(|| not_found::<T>(id))?;
        self.delete::<T>(id);
        Ok(record)
    }

    pub fn put<T: Stored>(&mut self, id: &T::Id, record: T) {
        self.write(T::key(id), Some(record.into_record()));
    }

    pub fn delete<T: Stored>(&mut self, id: &T::Id) {
        self.write(T::key(id), None);
    }

    fn write(&mut self, key: RecordKey, record: Option<Record>) {
        self.batch.reads.insert(key.clone());
        self.step.records.insert(key, record);
    }

    pub fn session(&mut self, id: SessionId) -> Result<Arc<Session>, Refusal> {
        match self.get(&id) {
            Some(session) => Ok(session),
            None => Err(session_not_found(id, self.fetch::<Tombstone>(&id)?.as_deref())),
        }
    }

    /// Returns the session, for the rule to change. However much one rule changes, the version rises by one.
    pub fn edit(&mut self, id: SessionId) -> Result<&mut Session, Refusal> {
        let key = RecordKey::Session(id);
        if !self.step.records.contains_key(&key) {
            let mut session = Session::clone(&*self.session(id)?);
            session.version += 1;
            session.updated_at = self.now().max(session.updated_at);
            self.put(&id, session);
        }
        let Some(Some(Record::Session(session))) = self.step.records.get_mut(&key) else {
            return Err(session_not_found(id, None));
        };
        let session = Arc::make_mut(session);
        session.cache = Default::default();
        Ok(session)
    }

    /// Returns the session, if `caller` may do what its host may.
    pub fn hosted_by(&mut self, caller: &Caller, id: SessionId) -> Result<Arc<Session>, Refusal> {
        let session = self.seen_by(caller, id)?;
        if !caller.acts_for(&session.host) {
            return Err(ErrorCode::Forbidden
                .because("only the session's host, or a backend or admin key, may do this"));
        }
        Ok(session)
    }

    /// Returns the session, unless it is a `lan` session of another network.
    pub fn seen_by(&mut self, caller: &Caller, id: SessionId) -> Result<Arc<Session>, Refusal> {
        let session = self.session(id)?;
        if session.settings.lan {
            session.require_visibility(caller)?;
        }
        Ok(session)
    }

    pub fn player(&mut self, id: &PlayerId) -> Arc<Player> {
        self.get(id).unwrap_or_default()
    }

    /// Changes a player's record, stamping it if their list changed, and deleting it once it is empty.
    pub fn edit_player(&mut self, id: &PlayerId, change: impl FnOnce(&mut Player)) {
        let before = self.player(id);
        let mut after = Player::clone(&before);
        change(&mut after);
        if after == *before {
            return;
        }
        if !after.has_same_list(&before) {
            after.updated_at = self.now().max(before.updated_at);
        }
        if after.has_empty_list() && after.hosts.is_empty() {
            self.delete::<Player>(id);
        } else {
            self.put(id, after);
        }
    }

    /// Starts or renews a lease, and returns about when it will end on the service clock.
    pub fn lease(&mut self, lease: Lease, secs: impl Into<i64>) -> i64 {
        let ms = secs.into() * 1_000;
        self.step.leases.insert(lease, Some(ms));
        self.moment.service_ms + ms
    }

    pub fn release(&mut self, lease: Lease) {
        self.step.leases.insert(lease, None);
    }

    /// Returns whether a lease that was seen to run out has not been renewed since.
    pub fn has_lapsed(&mut self, lease: &Lease) -> bool {
        let touched = self.step.leases.contains_key(lease) || self.batch.changes.leases.contains_key(lease);
        if touched || self.fetched.running.contains(lease) {
            return false;
        }
        self.step.lapsed.push(lease.clone());
        true
    }

    /// Says how many milliseconds each lease had left a moment ago, if it exists. The commit does not check
    /// this, so it may only guide a choice in which any outcome would be valid.
    pub fn time_left_ms(&mut self, leases: &[Lease]) -> Result<Vec<Option<i64>>, NotFetched> {
        let mut time_left = Vec::with_capacity(leases.len());
        for lease in leases {
            let changed = self.step.leases.get(lease).or_else(|| self.batch.changes.leases.get(lease));
            match changed.or_else(|| self.fetched.time_left.get(lease)) {
                Some(&left_ms) => time_left.push(left_ms),
                None => _ = self.batch.missing_leases.insert(lease.clone()),
            }
        }
        if time_left.len() == leases.len() { Ok(time_left) } else { Err(NotFetched) }
    }

    /// Returns the time on the service clock, which leases run on.
    pub fn service_ms(&self) -> i64 {
        self.moment.service_ms
    }

    /// Returns the whole seconds until the service clock reads `due_ms`.
    pub fn secs_until(&self, due_ms: i64) -> u32 {
        u32::try_from((due_ms - self.moment.service_ms + 500) / 1_000).unwrap_or(0)
    }

    /// Records an event, for the rule to fill in.
    pub fn event(&mut self, kind: EventType) -> &mut Event {
        self.step.events.push_mut(Event::new(kind, self.now(), self.actor.clone()))
    }

    /// Records an event about a session, at the version that it has now.
    pub fn emit(&mut self, id: SessionId, kind: EventType) -> &mut Event {
        let session = self.get::<Session>(&id);
        let event = self.event(kind);
        event.session_id = Some(id);
        event.version = session.as_ref().map(|session| session.version);
        event.match_id = session.and_then(|session| Some(session.match_link.as_ref()?.id));
        event
    }

    /// Records `session.updated`, with the names of all that the running rule has changed in the session.
    pub fn emit_update(&mut self, id: SessionId) {
        let before = self.before_step(&RecordKey::Session(id)).and_then(Session::from_record).cloned();
        let changed =
            self.get::<Session>(&id).zip(before).map(|(after, before)| after.changed_since(&before));
        self.emit(id, EventType::SessionUpdated).changed = changed;
    }

    /// Adds an entry to the audit, if a key is calling. Those of `details` that are null are left out.
    pub fn audit(&mut self, kind: AuditType, subject: impl Into<String>, details: Value) {
        let Some((actor, key_id)) = self.acting_key.clone() else { return };
        let mut details = if let Value::Object(details) = details { details } else { Default::default() };
        details.retain(|_, value| !value.is_null());
        let details = (!details.is_empty()).then_some(details);
        self.step.audit.push(AuditEntry {
            at: self.now(),
            actor,
            key_id,
            kind,
            subject: subject.into(),
            details,
        });
    }

    /// Audits each change that the running rule has made to configuration. It is called after the rule, so that no rule has
    /// to remember it.
    pub fn audit_configuration(&mut self) {
        let changes = self.step.records.iter().filter(|(key, _)| key.is_configuration());
        let entries = changes
            .filter_map(|(key, new)| audit::of_configuration(key, self.before_step(key), new.as_ref()));
        for (kind, subject, details) in entries.collect::<Vec<_>>() {
            self.audit(kind, subject, details);
        }
    }

    pub fn now(&self) -> Time {
        self.moment.wall.into()
    }

    pub fn rng(&mut self) -> &mut StdRng {
        self.rng
    }

    /// Makes a version 7 UUID. It carries the fraction of the millisecond, so ids sort in order even when times
    /// are equal.
    pub fn new_id(&mut self) -> Uuid {
        let mut tail: [u8; 10] = self.rng.random();
        let fraction = u64::from(self.moment.wall.timestamp_subsec_nanos() % 1_000_000) * 4_096 / 1_000_000;
        tail[..2].copy_from_slice(&(fraction as u16).to_be_bytes());
        uuid::Builder::from_unix_timestamp_millis(self.now().millis() as u64, &tail).into_uuid()
    }

    /// Makes `BYTES` random bytes, and returns them as URL-safe text.
    pub fn new_token<const BYTES: usize>(&mut self) -> String {
        BASE64.encode(self.rng.random::<[u8; BYTES]>())
    }
}
