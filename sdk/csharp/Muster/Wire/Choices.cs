namespace Muster
{
    // A value that a newer server adds to any of these is Unknown.

    public enum SessionState { Unknown, Pending, InProgress, Ended }

    public enum HostKind { Unknown, Player, Community, Server }

    public enum SeatStatus { Unknown, Reserved, Joined, Registered }

    public enum Slot { Unknown, Public, Private }

    public enum JoinViaPresence { Unknown, Anyone, Friends, Nobody }

    public enum OnHostLeave { Unknown, Destroy, Migrate }

    public enum TicketStatus { Unknown, Waiting, Matched, Cancelled, Expired }
}
