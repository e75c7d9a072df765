import { DatabaseSync } from "node:sqlite";
import { ServerBlockNoteEditor } from "@blocknote/server-util";
import { getDocument } from "@blocknote/server-util/dom";
import { getSchema } from "@tiptap/core";
import { TaskItem, TaskList } from "@tiptap/extension-list";
import { TableKit } from "@tiptap/extension-table";
import { MarkdownManager } from "@tiptap/markdown";
import { StarterKit } from "@tiptap/starter-kit";
import { defaultMarkdownParser, defaultMarkdownSerializer, schema } from "prosemirror-markdown";
import type { Node, Schema } from "prosemirror-model";
import { Transform } from "prosemirror-transform";

/** An editor's way from Markdown to ProseMirror JSON and back. */
interface Editor {
  schema: Schema;
  parse(markdown: string): unknown;
  serialize(json: Record<string, unknown>): string | Promise<string>;
}

function prosemirrorMarkdown(): Editor {
  return {
    schema,
    parse: (markdown) => defaultMarkdownParser.parse(markdown).toJSON(),
    // Block by block, which is far faster than this serialiser is on a whole document.
    serialize: (json) =>
      schema
        .nodeFromJSON(json)
        .children.map((block) => defaultMarkdownSerializer.serialize(schema.node("doc", null, block)))
        .join("\n\n"),
  };
}

function tiptap(): Editor {
  const extensions = [StarterKit, TableKit, TaskList, TaskItem];
  const manager = new MarkdownManager({ extensions });
  return {
    schema: getSchema(extensions),
    parse: (markdown) => manager.parse(markdown),
    serialize: (json) => manager.serialize(json),
  };
}

function blockNote(): Editor {
  const server = ServerBlockNoteEditor.create({}, getDocument());
  return {
    schema: server.editor.pmSchema,
    parse: async (markdown) =>
      server._blocksToProsemirrorNode(await server.tryParseMarkdownToBlocks(markdown)).toJSON(),
    serialize: (json) => server.blocksToMarkdownLossy(server._prosemirrorJSONToBlocks(json)),
  };
}

export const editors: Record<string, () => Editor> = {
  "prosemirror-markdown": prosemirrorMarkdown,
  Tiptap: tiptap,
  BlockNote: blockNote,
};

export interface EditorStore {
  create(markdown: string): Promise<number>;
  read(id: number): Promise<string>;
  /** The position of a paragraph in the middle of the document. Finding it is not timed. */
  middleParagraph(id: number): number;
  edit(id: number, position: number, text: string): void;
  /** Writes one tiny row, as durably. */
  touch(): void;
  close(): void;
}

/** An editor's documents as JSON in a SQLite file that is as durable as ours. It keeps no history and no index. */
export function editorStore(editor: Editor, path: string): EditorStore {
  const database = new DatabaseSync(path);
  database.exec("pragma journal_mode = wal; pragma synchronous = full; pragma fullfsync = on");
  database.exec("create table documents (id integer primary key, json text not null)");
  const insert = database.prepare("insert into documents (json) values (?)");
  const select = database.prepare("select json from documents where id = ?");
  const update = database.prepare("update documents set json = ? where id = ?");
  const touch = database.prepare("insert or replace into documents values (0, random())");
  const load = (id: number): Record<string, unknown> => JSON.parse(String(select.get(id)?.json));
  return {
    create: async (markdown) =>
      Number(insert.run(JSON.stringify(await editor.parse(markdown))).lastInsertRowid),
    read: async (id) => editor.serialize(load(id)),
    middleParagraph(id) {
      const positions: number[] = [];
      editor.schema.nodeFromJSON(load(id)).descendants((node, position) => {
        if (node.type.name === "paragraph") positions.push(position);
      });
      return positions[positions.length >> 1] ?? 0;
    },
    edit(id, position, text) {
      const doc = editor.schema.nodeFromJSON(load(id));
      const end = position + (doc.nodeAt(position) as Node).nodeSize - 1;
      update.run(
        JSON.stringify(
          new Transform(doc).replaceWith(position + 1, end, editor.schema.text(text)).doc.toJSON(),
        ),
        id,
      );
    },
    touch: () => void touch.run(),
    close: () => database.close(),
  };
}
