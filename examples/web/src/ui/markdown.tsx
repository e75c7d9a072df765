import { schema, toProseMirrorJSON } from "@agent-docs/core/markdown";
import { DOMSerializer } from "@tiptap/pm/model";
import { type ReactElement, useLayoutEffect, useRef } from "react";

const serializer = DOMSerializer.fromSchema(schema);

/** Renders through the editor's schema, which shows HTML as text and gives a `javascript:` link no target. */
export function Markdown({ text }: { text: string }): ReactElement {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    try {
      const { content } = schema.nodeFromJSON(toProseMirrorJSON(text));
      host.current?.replaceChildren(serializer.serializeFragment(content));
    } catch {
      // A model's reply can be past the parser's limits.
      host.current?.replaceChildren(text);
    }
  }, [text]);
  return <div ref={host} className="prose" />;
}
