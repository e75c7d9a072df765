import { workspaceTests } from "./suite.ts";

workspaceTests((docs, userId) => docs.workspace(userId));
