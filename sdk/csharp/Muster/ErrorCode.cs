namespace Muster
{
    /// <summary>Why a call failed: the API's <c>error_code</c>, or one of the first three.</summary>
    public enum ErrorCode
    {
        /// <summary>A code from a newer server: see <see cref="MusterException.Name"/>.</summary>
        Unknown,
        /// <summary>No reply came.</summary>
        Network,
        /// <summary>Something other than Muster answered.</summary>
        UnexpectedReply,
        InvalidRequest,
        InvalidFilter,
        InvalidCursor,
        Unauthenticated,
        TokenExpired,
        Forbidden,
        NotAMember,
        InviteRequired,
        WrongPassword,
        Banned,
        InvalidSeatToken,
        SessionNotFound,
        NoMatch,
        NotFound,
        MethodNotAllowed,
        VersionMismatch,
        TooLarge,
        SessionFull,
        SessionClosed,
        AlreadyInSession,
        BuildMismatch,
        InvalidState,
        SlotsInUse,
        AlreadyQueued,
        LimitReached,
        IdempotencyMismatch,
        RateLimited,
        Unavailable,
    }
}
