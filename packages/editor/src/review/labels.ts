export const defaultLabels = {
  accept: "Accept",
  reject: "Reject",
  dismiss: "Dismiss",
  keepMine: "Keep mine",
  takeTheirs: "Take theirs",
  keepBoth: "Keep both",
  /** The heading of a note, by its state. */
  pending: "Suggested change",
  accepted: "Accepting…",
  rejected: "Rejecting…",
  stale: "Out of date: these words have changed since",
  streaming: "Writing…",
  conflict: "Someone else changed these words too",
  /** Who made a suggestion, if an agent did. */
  agent: "Agent",
  source: "Markdown",
  moves: "Moves this text.",
  whole: "Decided as one with the other changes of this proposal.",
  elsewhere: "Also in",
  /** What a change does to its neighbours. */
  joined: "Joins two lists into one.",
  separated: "Adds an empty comment to keep two blocks apart.",
  closed: "Closes a block that was left open.",
  columns: "Changes the table's columns.",
  renumbered: "Renumbers the next item, so that the list starts as before.",
};

export type Labels = typeof defaultLabels;
