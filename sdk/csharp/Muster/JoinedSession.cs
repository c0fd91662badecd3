using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Muster
{
    /// <summary>A player's seat in a session, kept alive until they leave.</summary>
    public sealed class JoinedSession : LiveSession
    {
        internal JoinedSession(Connection connection, JoinReply reply) : base(connection, reply.Session) =>
            (SeatToken, Created, ConnectString) = (reply.SeatToken, reply.Created, reply.Session.ConnectString);

        /// <summary>Hand it to the game server as you connect.</summary>
        public string SeatToken { get; }

        /// <summary>Whether a quick join made the session, so that this player is its host.</summary>
        public bool Created { get; }

        /// <summary>Where to connect, once the host has an address.</summary>
        public string? ConnectString { get; private set; }

        /// <summary>A player whose seat is held, as for a map change, is not a member but has lost nothing.</summary>
        private protected override async Task Renew(CancellationToken cancel)
        {
            try
            {
                await base.Renew(cancel);
            }
            catch (MusterException error) when (error.Code == ErrorCode.NotAMember)
            {
                var list = new PlayerSessionsReply(await Connection.Fetch(new Call("GET", "/v1/players/me/sessions"), cancel));
                var seats = list.Sessions.Values.SelectMany(type => type.SessionIds.Concat(type.ReservedSessions));
                if (!seats.Contains(Session.Id)) throw;
            }
        }

        private protected override void Replace(Session copy)
        {
            // The listing that such a player is shown may hide the address that they are to come back to.
            if (copy.Players.Count > 0) ConnectString = copy.ConnectString;
            base.Replace(copy);
        }
    }
}
