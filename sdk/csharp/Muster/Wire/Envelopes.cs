using System.Collections.Generic;

namespace Muster
{
    // Replies that the game sees only parts of.

    internal sealed class JoinReply : Reply
    {
        internal JoinReply(Dictionary<string, object?> fields) : base(fields) { }

        public Session Session => One(it => new Session(it));
        public string SeatToken => Text();
        public bool Created => Flag();
    }

    internal sealed class SeatsReply : Reply
    {
        internal SeatsReply(Dictionary<string, object?> fields) : base(fields) { }

        public Session Session => One(it => new Session(it));
        public IReadOnlyList<Seat> Players => List(it => new Seat(it));
    }

    internal sealed class PresenceReply : Reply
    {
        internal PresenceReply(Dictionary<string, object?> fields) : base(fields) { }

        public IReadOnlyList<Presence> Items => List(it => new Presence(it));
    }

    internal sealed class PlayerSessionsReply : Reply
    {
        internal PlayerSessionsReply(Dictionary<string, object?> fields) : base(fields) { }

        public IReadOnlyDictionary<string, SessionsOfType> Sessions => Map(it => new SessionsOfType(Members(it)));
        public WaitingTicket? Ticket => Optional(it => new WaitingTicket(it));
        public IReadOnlyDictionary<string, Session> Expanded => Map(it => new Session(Members(it)));
    }

    internal sealed class ErrorReply : Reply
    {
        internal ErrorReply(Dictionary<string, object?> fields) : base(fields) { }

        public string? ErrorCode => OptionalText();
        public string Desc => Text();
        public string? Field => OptionalText();
        public string? RequestId => OptionalText();
        public IReadOnlyDictionary<string, string> Details => Map(it => it as string ?? JsonWriter.Print(it));
    }
}
