export { alreadySo, describeOutcome } from "../api/proposal-outcome.ts";
