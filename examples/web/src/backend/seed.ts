import { AgentDocsError, type CreateInput, type Workspace } from "@agent-docs/core";

const launchPlan = `# Launch plan

We ship the public beta on Monday, once the last checks pass.

## Before the launch

- [x] Freeze the **public API**
- [ ] Record the two-minute tour
- [ ] Translate the quick start into Chinese

## Rollout

| Stage | Audience | Goal |
| --- | --- | --- |
| Preview | 50 teams | No lost edits |
| Beta | Waiting list | 500 weekly users |

The announcement goes out on Monday at 10:00, after the status page is live.

> If a check fails, we move the date rather than cut the check.
`;

const tour = `# How this app works

Type in any document. It saves by itself, and only the blocks that you touch are rewritten.

1. Ask the agent to **remember** something, then find it in the library.
2. Ask it to **change** the open document. Accept or reject each change where it stands.
3. Open **History** to see who changed what, and to go back.

Drag documents in the tree to arrange them, or press \`Alt\` with an arrow key.
`;

const documents: CreateInput[] = [
  { id: "launch-plan", title: "Launch plan", content: launchPlan },
  {
    id: "announcement",
    parentId: "launch-plan",
    title: "Announcement",
    content:
      "# Announcement\n\nToday we open the beta to everyone on the waiting list.\n\nThank you for testing. The dates are in the [[Launch plan]].\n",
  },
  {
    id: "weekly-notes",
    title: "周会记录",
    content: "# 周会记录\n\n**截止：**下周三提交预算报告。\n\n- 确认测试名单\n- 更新中文文档\n",
  },
  { id: "tour", title: "How this app works", content: tour },
];

/** Gives a new workspace something to look at. */
export async function seed(workspace: Workspace): Promise<void> {
  const pages = await Promise.all(
    [false, true].map((deleted) => workspace.documents.list({ deleted, pageSize: 1 })),
  );
  if (pages.some(({ total }) => total > 0)) return;
  try {
    for (const document of documents) await workspace.documents.create(document);
    await workspace.memory.remember({
      content: "Prefers short, plain sentences.",
      key: "style",
      pinned: true,
    });
    await workspace.memory.remember({
      content: "Works with teams in Berlin and Shanghai.",
      category: "work",
    });
  } catch (error) {
    // Another tab is seeding too, and came first.
    if (!(error instanceof AgentDocsError && error.code === "conflict")) throw error;
  }
}
