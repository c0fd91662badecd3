using System;
using System.Collections.Generic;

namespace Muster
{
    /// <summary>The one exception that calls fail with. Its message says what was wrong and what to do.</summary>
    public sealed class MusterException : Exception
    {
        internal MusterException(ErrorCode code, int status, string message, Exception? cause = null) : base(message, cause)
        {
            Code = code;
            Name = WireName.Of(code.ToString());
            Status = status;
            Details = new Dictionary<string, string>();
        }

        internal MusterException(ErrorReply reply, int status) : base(reply.Desc)
        {
            Name = reply.ErrorCode!;
            Code = WireName.Parse<ErrorCode>(Name);
            Status = status;
            Field = reply.Field;
            Details = reply.Details;
            RequestId = reply.RequestId;
        }

        public ErrorCode Code { get; }
        /// <summary>The code as the API spells it.</summary>
        public string Name { get; }
        /// <summary>The HTTP status, or 0 if no reply came.</summary>
        public int Status { get; }
        /// <summary>The field at fault, if there is one.</summary>
        public string? Field { get; }
        /// <summary>What a program needs to go on, such as <c>session_id</c>.</summary>
        public IReadOnlyDictionary<string, string> Details { get; }
        public string? RequestId { get; }
        /// <summary>Zero unless the server asked for a pause.</summary>
        public TimeSpan RetryAfter { get; internal set; }

        /// <summary>Whether the same call may succeed later. A write that fails this way may have taken effect.</summary>
        public bool Transient => Status == 0 || Status == 408 || Status == 429 || Status >= 500;

        /// <summary>Whether Muster itself said no. Anything else is a reason for background work to try again.</summary>
        internal bool IsRefusal => !Transient && Status != 401 && Code != ErrorCode.UnexpectedReply;
    }
}
