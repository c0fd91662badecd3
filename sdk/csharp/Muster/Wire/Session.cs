using System;
using System.Collections.Generic;

namespace Muster
{
    /// <summary>A listing, or for a member or the host the whole session.</summary>
    public sealed class Session : Reply
    {
        internal Session(Dictionary<string, object?> fields) : base(fields) { }

        public string Id => Text();
        public SessionState State => Choice<SessionState>();
        public bool Stale => Flag();
        public long Version => Raw() as long? ?? 0;
        public DateTimeOffset CreatedAt => Time();
        public DateTimeOffset UpdatedAt => Time();
        public Host Host => One(it => new Host(it));
        public int PlayerCount => Number();
        public int OpenPublicSlots => Number();
        public int OpenPrivateSlots => Number();
        public bool Joinable => Flag();
        public bool HasPassword => Flag();
        public string? ConnectString => OptionalText();
        public Match? Match => Optional(it => new Match(it));
        public string Type => Text();
        public string Name => Text();
        public int PublicSlots => Number();
        public int PrivateSlots => Number();
        public bool Advertise => Flag();
        public bool AllowJoinInProgress => Flag();
        public bool Locked => Flag();
        public bool AllowGuests => Flag();
        public bool AllowInvites => Flag();
        public bool UsesPresence => Flag();
        public JoinViaPresence JoinViaPresence => Choice<JoinViaPresence>();
        public bool Lan => Flag();
        public bool Dedicated => Flag();
        public string? Build => OptionalText();
        public string? Region => OptionalText();
        public Address? Address => Optional(it => new Address(it));
        public bool PublishAddress => Flag();
        public IReadOnlyDictionary<string, AttributeValue> Attributes => Map(AttributeValue.From);
        public int TtlSecs => Number();
        public int GraceSecs => Number();
        public int SeatTtlSecs => Number();
        public string? Instance => OptionalText();
        public int CodeLength => Number();
        public OnHostLeave OnHostLeave => Choice<OnHostLeave>();
        /// <summary>Empty in a listing, like all that follows.</summary>
        public IReadOnlyList<Seat> Players => List(it => new Seat(it));
        public IReadOnlyDictionary<string, AttributeValue> PrivateAttributes => Map(AttributeValue.From);
        public string? Code => OptionalText();
        public IReadOnlyList<Invite> Invites => List(it => new Invite(it));
        public IReadOnlyList<string> Bans => Texts();
        /// <summary>The pool that it was offered to.</summary>
        public string? Pool => OptionalText();
        /// <summary>True until a match takes it from the pool.</summary>
        public bool Standby => Flag();
    }

    public sealed class Seat : Reply
    {
        internal Seat(Dictionary<string, object?> fields) : base(fields) { }

        public string PlayerId => Text();
        public string? DisplayName => OptionalText();
        public SeatStatus Status => Choice<SeatStatus>();
        public Slot Slot => Choice<Slot>();
        public int? Team => OptionalNumber();
        public IReadOnlyDictionary<string, AttributeValue> Attributes => Map(AttributeValue.From);
        public bool Verified => Flag();
        public DateTimeOffset Since => Time();
    }

    public sealed class Host : Reply
    {
        internal Host(Dictionary<string, object?> fields) : base(fields) { }

        public HostKind Kind => Choice<HostKind>();
        public string Id => Text();
        public string Name => Text();
    }

    /// <summary>A host and a port, or a URI.</summary>
    public sealed class Address : Reply
    {
        internal Address(Dictionary<string, object?> fields) : base(fields) { }

        public string? Host => OptionalText();
        public int? Port => OptionalNumber();
        public string? Uri => OptionalText();
    }

    public sealed class Invite : Reply
    {
        internal Invite(Dictionary<string, object?> fields) : base(fields) { }

        public string PlayerId => Text();
        public string? InvitingPlayerId => OptionalText();
        public DateTimeOffset ExpiresAt => Time();
    }

    public sealed class Match : Reply
    {
        internal Match(Dictionary<string, object?> fields) : base(fields) { }

        public string Id => Text();
        public string Queue => Text();
    }
}
