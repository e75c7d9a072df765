import { AgentDocsProvider } from "@agent-docs/react";
import { type ReactElement, StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { basePaths, openBackend } from "./backend/backend.ts";
import { ignoreDoubleClicks } from "./ui/double-clicks.ts";
import { Empty } from "./ui/empty.tsx";
import "./styles/index.css";

async function start(): Promise<ReactElement> {
  const [, section, token = ""] = location.pathname.split("/");
  if (section === "share") {
    const { SharePage } = await import("./share-page.tsx");
    return <SharePage token={token} />;
  }
  const mode = `/${section}` === basePaths.browser ? "browser" : "server";
  const [{ App }, backend] = await Promise.all([import("./app.tsx"), openBackend(mode)]);
  return (
    <AgentDocsProvider workspace={backend.workspace}>
      <Router base={basePaths[mode]}>
        <App backend={backend} />
      </Router>
    </AgentDocsProvider>
  );
}

ignoreDoubleClicks();
const page = await start().catch((error: Error) => (
  <Empty title="The app could not start">{error.message}</Empty>
));
createRoot(document.getElementById("root") as HTMLElement).render(<StrictMode>{page}</StrictMode>);
