/** Host, find and join game sessions through a Muster server. */

export { Client } from "./client.js";
export type { ClientOptions } from "./connection.js";
export type { Credential, Identity } from "./credentials.js";
export { MusterError } from "./error.js";
export { all, any, attribute, type Field, type Filter, field, not } from "./filter.js";
export { HostedSession } from "./hosted-session.js";
export { JoinedSession } from "./joined-session.js";
export type { LiveSession } from "./live-session.js";
export type { PlayerSessions, PlayerSessionsOptions } from "./player-sessions.js";
export type { QueuedTicket } from "./queued-ticket.js";
export type * from "./types.js";
