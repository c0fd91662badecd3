using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Muster
{
    /// <summary>A session from its host's side: kept alive, its roster kept true, and created again if it is lost.</summary>
    public sealed class HostedSession : LiveSession
    {
        /// <summary>What to create the session from again. Null for one that was made elsewhere.</summary>
        private readonly Dictionary<string, object?>? settings;
        /// <summary>The players whom the game has registered, by id, as they would be sent again.</summary>
        private readonly Dictionary<string, Dictionary<string, object?>> roster = new Dictionary<string, Dictionary<string, object?>>();
        /// <summary>Whether the server may have missed a change to the roster.</summary>
        private bool drifted;
        /// <summary>The call that brings a session that was created again back to where the lost one was.</summary>
        private (string Suffix, object? Body)? owed;
        private Task repair = Task.CompletedTask;
        private string createKey = Call.NewKey();

        internal HostedSession(Connection connection, Session session, Dictionary<string, object?>? settings) : base(connection, session)
        {
            this.settings = settings;
            foreach (var seat in session.Players) Remember(seat);
            Watch();
        }

        /// <summary>A host has to learn of players who leave or are kicked.</summary>
        private protected override bool AlwaysWatches => true;

        /// <summary>Changes the settings that were assigned.</summary>
        public Task<Session> UpdateAsync(Settings changes, CancellationToken cancel = default)
        {
            var body = changes.Snapshot();
            return InTurn(async () =>
            {
                var session = await Change("PATCH", "", body, cancel);
                if (settings == null) return session;
                foreach (var change in body) settings[change.Key] = change.Value;
                return session;
            }, cancel);
        }

        public Task<Session> StartAsync(CancellationToken cancel = default) => InTurn(() => Advance("/start", null, cancel), cancel);

        public Task<Session> EndAsync(CancellationToken cancel = default) => InTurn(async () =>
        {
            await CatchUp(cancel);
            return await Advance("/end", null, cancel);
        }, cancel);

        /// <summary>Offers the empty session to the matchmaker. Listeners hear when it is given a match.</summary>
        public Task<Session> StandbyAsync(string pool, CancellationToken cancel = default) =>
            InTurn(() => Advance("/standby", Call.Object(("pool", pool)), cancel), cancel);

        /// <summary>
        /// Records that a player connected. With their seat token, the seat tells you who they are. A player named
        /// by id stays on the roster even if the server can't be reached, and is registered when it can.
        /// </summary>
        public Task<Seat> RegisterPlayerAsync(Player player, CancellationToken cancel = default)
        {
            var body = player.Snapshot();
            return InTurn(() => Add(body, cancel), cancel);
        }

        /// <summary>
        /// Records that a player disconnected: now, or when the server can be reached.
        /// A <paramref name="holdSecs"/> above 0 keeps their seat.
        /// </summary>
        public Task<Session> UnregisterPlayerAsync(string playerId, int holdSecs = 0, CancellationToken cancel = default) =>
            Remove(playerId, "DELETE", Call.Route($"/players/{playerId}") + (holdSecs > 0 ? $"?hold_secs={holdSecs}" : ""), null, cancel);

        public Task<Session> KickAsync(string playerId, KickOptions? options = null, CancellationToken cancel = default) =>
            Remove(playerId, "POST", "/kick", Call.With(options, "player_id", playerId), cancel);

        /// <summary>Ends the session for good, and frees every seat.</summary>
        public Task DestroyAsync(CancellationToken cancel = default) => CloseWith("DELETE", "", cancel);

        private protected override async Task Renew(CancellationToken cancel)
        {
            try
            {
                await base.Renew(cancel);
            }
            catch (MusterException error) when (settings != null && WasLost(error))
            {
                await InTurn(CreateAgain, cancel);
            }
            if ((drifted || owed != null) && repair.IsCompleted) repair = InTurn(Repair, Connection.Closing);
        }

        private protected override void Replace(Session copy)
        {
            var deposed = copy.Host.Id != Session.Host.Id;
            base.Replace(copy);
            if (deposed) Finish(new MusterException(ErrorCode.Forbidden, 403, $"{copy.Host.Id} is now the host"));
            if (drifted) return;
            // Putting back a player who left, moved or was kicked would undo what somebody meant.
            var seats = copy.Players.Where(seat => roster.ContainsKey(seat.PlayerId)).ToList();
            roster.Clear();
            seats.ForEach(Remember);
        }

        /// <summary>A session that somebody destroyed or replaced is meant to be gone.</summary>
        private static bool WasLost(MusterException error) =>
            error.Code == ErrorCode.SessionNotFound && error.Details.GetValueOrDefault("reason", "expired") == "expired";

        private void Remember(Seat seat)
        {
            if (seat.Status != SeatStatus.Registered) return;
            roster[seat.PlayerId] = Call.Object(
                ("player_id", seat.PlayerId), ("display_name", seat.DisplayName), ("team", seat.Team), ("attributes", seat.Attributes));
        }

        private async Task<Session> Advance(string suffix, object? body, CancellationToken cancel)
        {
            var session = await Change("POST", suffix, body, cancel);
            owed = null;
            return session;
        }

        private Task CatchUp(CancellationToken cancel) => owed is var (suffix, body) ? Advance(suffix, body, cancel) : Task.CompletedTask;

        private async Task<Seat> Add(Dictionary<string, object?> player, CancellationToken cancel)
        {
            try
            {
                var reply = new SeatsReply(await Connection.Fetch(Call.Write("POST", Path + "/players", player), cancel));
                Remember(reply.Players[0]);
                Accept(reply.Session);
                return reply.Players[0];
            }
            catch (Exception error) when (!(error is MusterException { IsRefusal: true }))
            {
                drifted = true;
                if (player.GetValueOrDefault("player_id") is string id) roster[id] = player;
                throw;
            }
        }

        // It takes its turn even if it is cancelled, since the player has gone either way.
        private Task<Session> Remove(string playerId, string method, string suffix, object? body, CancellationToken cancel) => InTurn(async () =>
        {
            roster.Remove(playerId);
            try
            {
                return await Change(method, suffix, body, cancel);
            }
            catch (Exception error) when (!(error is MusterException { IsRefusal: true }))
            {
                drifted = true;
                throw;
            }
        }, CancellationToken.None);

        private async Task<Session> CreateAgain()
        {
            var lost = Session;
            if (!Open) return lost;
            (settings!["attributes"], settings["private_attributes"]) = (lost.Attributes, lost.PrivateAttributes);
            settings.Remove("leave_current");
            settings.Remove("with_party");
            // The key outlives this call, or a reply that is lost would leave a second session behind.
            var call = new Call("POST", "/v1/sessions", settings) { IdempotencyKey = createKey, Once = true };
            var created = new Session(await Connection.Fetch(call, Connection.Closing));
            (createKey, drifted) = (Call.NewKey(), true);
            if (lost.State == SessionState.InProgress) owed = ("/start", null);
            if (lost.Standby) owed = ("/standby", Call.Object(("pool", lost.Pool)));
            Replace(created);
            return created;
        }

        /// <summary>A repair that fails is no reason to stop hosting: it is reported, and the next heartbeat starts another.</summary>
        private async Task<Session> Repair()
        {
            try
            {
                if (Open) await CatchUp(Connection.Closing);
                if (Open && drifted) await PutRoster();
            }
            catch (MusterException error)
            {
                Connection.Report(error);
            }
            return Session;
        }

        private async Task PutRoster()
        {
            try
            {
                var call = Call.Write("PUT", Path + "/players", Call.Object(("players", roster.Values)));
                var reply = new SeatsReply(await Connection.Fetch(call, Connection.Closing));
                drifted = false;
                Accept(reply.Session);
            }
            catch (MusterException error) when (error.IsRefusal && error.Code != ErrorCode.SessionNotFound)
            {
                await DropRefused();
                throw;
            }
        }

        /// <summary>A roster is taken whole or not at all, so one banned player would block every repair.</summary>
        private async Task DropRefused()
        {
            foreach (var player in roster.ToList())
            {
                try
                {
                    await Add(player.Value, Connection.Closing);
                }
                catch (MusterException error) when (error.IsRefusal)
                {
                    roster.Remove(player.Key);
                }
            }
        }
    }
}
