using System;
using System.Collections.Generic;
using System.Linq;

namespace Muster
{
    public sealed class SearchReply : Reply
    {
        internal SearchReply(Dictionary<string, object?> fields) : base(fields) { }

        public IReadOnlyList<Session> Items => List(it => new Session(it));
        public int Total => Number();
        public string? NextCursor => OptionalText();
        public IReadOnlyDictionary<string, IReadOnlyList<FacetCount>> Facets =>
            Map<IReadOnlyList<FacetCount>>(raw => Elements(raw).Select(it => new FacetCount(Members(it))).ToArray());
        public Explanation? Explanation => Optional(it => new Explanation(it));
    }

    public sealed class FacetCount : Reply
    {
        internal FacetCount(Dictionary<string, object?> fields) : base(fields) { }

        public AttributeValue Value => AttributeValue.From(Raw());
        public int Count => Number();
    }

    public sealed class Explanation : Reply
    {
        internal Explanation(Dictionary<string, object?> fields) : base(fields) { }

        public bool Listed => Flag();
        public IReadOnlyList<Reason> Reasons => List(it => new Reason(it));
    }

    public sealed class Reason : Reply
    {
        internal Reason(Dictionary<string, object?> fields) : base(fields) { }

        public string Code => Text();
        public string Desc => Text();
    }

    public sealed class Presence : Reply
    {
        internal Presence(Dictionary<string, object?> fields) : base(fields) { }

        public string PlayerId => Text();
        public Session Session => One(it => new Session(it));
    }

    public sealed class Ticket : Reply
    {
        internal Ticket(Dictionary<string, object?> fields) : base(fields) { }

        public string Id => Text();
        public string Queue => Text();
        public TicketStatus Status => Choice<TicketStatus>();
        public IReadOnlyList<string> PlayerIds => Texts();
        public string? SessionId => OptionalText();
        public string? Reason => OptionalText();
        public DateTimeOffset CreatedAt => Time();
    }

    /// <summary>A player's seats and invites in sessions of one type.</summary>
    public sealed class SessionsOfType : Reply
    {
        internal SessionsOfType(Dictionary<string, object?> fields) : base(fields) { }

        public string Type => Text();
        public IReadOnlyList<string> SessionIds => Texts();
        public IReadOnlyList<string> ReservedSessions => Texts();
        /// <summary>By session id.</summary>
        public IReadOnlyDictionary<string, PendingInvite> PendingInvites => Map(it => new PendingInvite(Members(it)));
    }

    public sealed class PendingInvite : Reply
    {
        internal PendingInvite(Dictionary<string, object?> fields) : base(fields) { }

        public string SessionId => Text();
        public string? InvitingPlayerId => OptionalText();
        public string? InvitingPlayerUuid => OptionalText();
    }

    public sealed class WaitingTicket : Reply
    {
        internal WaitingTicket(Dictionary<string, object?> fields) : base(fields) { }

        public string Id => Text();
        public string Queue => Text();
    }

    public sealed class Identity : Reply
    {
        internal Identity(Dictionary<string, object?> fields) : base(fields) { }

        public string PlayerId => Text();
        /// <summary>For a guest: store it, to be the same player next time.</summary>
        public string? DeviceSecret => OptionalText();
    }

    public sealed class PlayerToken : Reply
    {
        internal PlayerToken(Dictionary<string, object?> fields) : base(fields) { }

        public string Token => Text();
        public string PlayerId => Text();
        public int ExpiresIn => Number();
    }
}
