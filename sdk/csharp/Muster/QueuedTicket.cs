using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Muster
{
    /// <summary>A matchmaking ticket, kept alive and followed until it ends.</summary>
    public sealed class QueuedTicket
    {
        private const int DefaultLeaseSecs = 60;

        private readonly TaskCompletionSource<Ticket> result = new TaskCompletionSource<Ticket>(TaskCreationOptions.RunContinuationsAsynchronously);
        private readonly Connection connection;

        internal QueuedTicket(Connection connection, Ticket ticket, int? leaseSecs)
        {
            (this.connection, Id) = (connection, ticket.Id);
            Result = Follow(leaseSecs ?? DefaultLeaseSecs);
        }

        public string Id { get; }

        /// <summary>The ticket once it stops waiting. If it is matched, join its session.</summary>
        public Task<Ticket> Result { get; }

        private string Path => Call.Route($"/v1/tickets/{Id}");

        /// <summary>Gives the ticket as it ended: cancelled, or matched if the match came first.</summary>
        public Task<Ticket> CancelAsync(CancellationToken cancel = default) => connection.Strand.Run(async () =>
        {
            try
            {
                return new Ticket(await connection.Fetch(Call.Write("DELETE", Path), cancel));
            }
            catch (MusterException error) when (error.Code == ErrorCode.InvalidState)
            {
                return new Ticket(await connection.Fetch(new Call("GET", Path), cancel));
            }
        });

        private async Task<Ticket> Follow(int leaseSecs)
        {
            var heartbeat = new Heartbeat(connection, () => leaseSecs, cancel => connection.Send(Call.Heartbeat("/v1/players/me"), cancel), Failed);
            var poll = new Poll(connection, Path, null, Polled, Failed);
            using var onClosing = connection.Closing.Register(() => result.TrySetCanceled());
            poll.Listen(true);
            try
            {
                return await result.Task;
            }
            finally
            {
                heartbeat.Stop();
                poll.Listen(false);
            }
        }

        private void Polled(Dictionary<string, object?>? document)
        {
            var ticket = document == null ? null : new Ticket(document);
            if (ticket != null && ticket.Status != TicketStatus.Waiting) result.TrySetResult(ticket);
        }

        private void Failed(MusterException error)
        {
            if (error.IsRefusal) result.TrySetException(error);
        }
    }
}
