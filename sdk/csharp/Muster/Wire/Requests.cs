using System.Collections.Generic;

namespace Muster
{
    /// <summary>For a create, or for an update, in which assigning null clears a setting or removes an attribute.</summary>
    public sealed class Settings : Request
    {
        public string? Type { get => Get<string?>(); set => Set(value); }
        public string? Name { get => Get<string?>(); set => Set(value); }
        public int? PublicSlots { get => Get<int?>(); set => Set(value); }
        public int? PrivateSlots { get => Get<int?>(); set => Set(value); }
        public bool? Advertise { get => Get<bool?>(); set => Set(value); }
        public bool? AllowJoinInProgress { get => Get<bool?>(); set => Set(value); }
        public bool? Locked { get => Get<bool?>(); set => Set(value); }
        public bool? AllowGuests { get => Get<bool?>(); set => Set(value); }
        public bool? AllowInvites { get => Get<bool?>(); set => Set(value); }
        public bool? UsesPresence { get => Get<bool?>(); set => Set(value); }
        public JoinViaPresence? JoinViaPresence { get => Get<JoinViaPresence?>(); set => Set(value); }
        public bool? Lan { get => Get<bool?>(); set => Set(value); }
        public bool? Dedicated { get => Get<bool?>(); set => Set(value); }
        public string? Build { get => Get<string?>(); set => Set(value); }
        public string? Region { get => Get<string?>(); set => Set(value); }
        public AddressRequest? Address { get => Get<AddressRequest?>(); set => Set(value); }
        public bool? PublishAddress { get => Get<bool?>(); set => Set(value); }
        public IDictionary<string, AttributeValue?> Attributes => Map<AttributeValue?>();
        public IDictionary<string, AttributeValue?> PrivateAttributes => Map<AttributeValue?>();
        public int? TtlSecs { get => Get<int?>(); set => Set(value); }
        public int? GraceSecs { get => Get<int?>(); set => Set(value); }
        public int? SeatTtlSecs { get => Get<int?>(); set => Set(value); }
        public string? Instance { get => Get<string?>(); set => Set(value); }
        public int? CodeLength { get => Get<int?>(); set => Set(value); }
        public string? Password { get => Get<string?>(); set => Set(value); }
        public OnHostLeave? OnHostLeave { get => Get<OnHostLeave?>(); set => Set(value); }
        /// <summary>Only for a create.</summary>
        public bool? LeaveCurrent { get => Get<bool?>(); set => Set(value); }
        /// <summary>Only for a create.</summary>
        public bool? WithParty { get => Get<bool?>(); set => Set(value); }
    }

    /// <summary>A port, alone or with a host or a proof; or a URI.</summary>
    public sealed class AddressRequest : Request
    {
        public int? Port { get => Get<int?>(); set => Set(value); }
        public string? Host { get => Get<string?>(); set => Set(value); }
        public string? Proof { get => Get<string?>(); set => Set(value); }
        public string? Uri { get => Get<string?>(); set => Set(value); }
    }

    /// <summary>A player to register or reserve for: by seat token, or by id.</summary>
    public sealed class Player : Request
    {
        public string? SeatToken { get => Get<string?>(); set => Set(value); }
        public string? PlayerId { get => Get<string?>(); set => Set(value); }
        public string? DisplayName { get => Get<string?>(); set => Set(value); }
        public int? Team { get => Get<int?>(); set => Set(value); }
        public IDictionary<string, AttributeValue?> Attributes => Map<AttributeValue?>();
    }

    public sealed class SeatChanges : Request
    {
        public IDictionary<string, AttributeValue?> Attributes => Map<AttributeValue?>();
        /// <summary>Only the host may set it.</summary>
        public int? Team { get => Get<int?>(); set => Set(value); }
    }

    public sealed class KickOptions : Request
    {
        public bool? Ban { get => Get<bool?>(); set => Set(value); }
        public string? Reason { get => Get<string?>(); set => Set(value); }
    }

    public class JoinOptions : Request
    {
        public string? Build { get => Get<string?>(); set => Set(value); }
        public string? Password { get => Get<string?>(); set => Set(value); }
        public IDictionary<string, AttributeValue?> Attributes => Map<AttributeValue?>();
        public bool? LeaveCurrent { get => Get<bool?>(); set => Set(value); }
        public bool? WithParty { get => Get<bool?>(); set => Set(value); }
    }

    public sealed class FollowOptions : JoinOptions
    {
        public string? Type { get => Get<string?>(); set => Set(value); }
    }

    /// <summary>What a search and a quick join share.</summary>
    public abstract class Query : Request
    {
        private protected Query() { }

        public Filter? Filter { get => Get<Filter?>(); set => Set(value); }
        public string? Type { get => Get<string?>(); set => Set(value); }
        public string? Build { get => Get<string?>(); set => Set(value); }
        public bool? Lan { get => Get<bool?>(); set => Set(value); }
        public IList<string> Sort => List<string>();
        /// <summary>Pings in milliseconds, by region.</summary>
        public IDictionary<string, int> Latencies => Map<int>();
        public int? PingBucketMs { get => Get<int?>(); set => Set(value); }
    }

    public sealed class SearchRequest : Query
    {
        public int? MinOpenSlots { get => Get<int?>(); set => Set(value); }
        public IList<string> Include => List<string>();
        public int? Limit { get => Get<int?>(); set => Set(value); }
        public string? Cursor { get => Get<string?>(); set => Set(value); }
        public IList<string> Facets => List<string>();
        public string? Explain { get => Get<string?>(); set => Set(value); }
    }

    public sealed class QuickJoinRequest : Query
    {
        public IDictionary<string, AttributeValue?> Attributes => Map<AttributeValue?>();
        public bool? LeaveCurrent { get => Get<bool?>(); set => Set(value); }
        public bool? WithParty { get => Get<bool?>(); set => Set(value); }
        public Settings? Create { get => Get<Settings?>(); set => Set(value); }
    }

    public sealed class TicketRequest : Request
    {
        public string? Queue { get => Get<string?>(); set => Set(value); }
        public string? Build { get => Get<string?>(); set => Set(value); }
        public IDictionary<string, AttributeValue?> Attributes => Map<AttributeValue?>();
        /// <summary>Pings in milliseconds, by region.</summary>
        public IDictionary<string, int> Latencies => Map<int>();
        public bool? WithParty { get => Get<bool?>(); set => Set(value); }
        public int? TtlSecs { get => Get<int?>(); set => Set(value); }
    }

    public sealed class TokenRequest : Request
    {
        public string? PlayerId { get => Get<string?>(); set => Set(value); }
        public string? DisplayName { get => Get<string?>(); set => Set(value); }
        public int? TtlSecs { get => Get<int?>(); set => Set(value); }
    }

    public sealed class MatchResult : Request
    {
        /// <summary>Each team's place, from 1. Equal ranks are a draw.</summary>
        public IList<int> TeamRanks => List<int>();
        /// <summary>The match rates nobody.</summary>
        public bool? Void { get => Get<bool?>(); set => Set(value); }
    }
}
