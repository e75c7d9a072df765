import { type ChainedCommands, type Editor, useEditorState } from "@tiptap/react";
import {
  Bold,
  Code,
  Heading2,
  Italic,
  Link2,
  List,
  ListChecks,
  ListOrdered,
  type LucideIcon,
  Quote,
  Table,
} from "lucide-react";
import { type ReactElement, useState } from "react";
import { IconButton } from "../ui/icon-button.tsx";
import { LinkDialog } from "./link-dialog.tsx";

interface Format {
  name: string;
  label: string;
  icon: LucideIcon;
  toggle(chain: ChainedCommands): ChainedCommands;
}

const formats: Format[] = [
  { name: "heading", label: "Heading", icon: Heading2, toggle: (chain) => chain.toggleHeading({ level: 2 }) },
  { name: "bold", label: "Bold", icon: Bold, toggle: (chain) => chain.toggleBold() },
  { name: "italic", label: "Italic", icon: Italic, toggle: (chain) => chain.toggleItalic() },
  { name: "code", label: "Code", icon: Code, toggle: (chain) => chain.toggleCode() },
  { name: "bulletList", label: "Bullets", icon: List, toggle: (chain) => chain.toggleBulletList() },
  { name: "orderedList", label: "Numbers", icon: ListOrdered, toggle: (chain) => chain.toggleOrderedList() },
  { name: "taskList", label: "Tasks", icon: ListChecks, toggle: (chain) => chain.toggleTaskList() },
  { name: "blockquote", label: "Quote", icon: Quote, toggle: (chain) => chain.toggleBlockquote() },
];

const tableCommands = {
  addRowAfter: "Add row",
  addColumnAfter: "Add column",
  deleteRow: "Delete row",
  deleteColumn: "Delete column",
  deleteTable: "Delete table",
} as const;

export function FormatBar({ editor }: { editor: Editor }): ReactElement {
  const active = useEditorState({
    editor,
    selector: () =>
      [...formats.map(({ name }) => name), "link", "table"].filter(
        (name) => (editor.isFocused || name === "table") && editor.isActive(name),
      ),
  });
  const [isLinking, setLinking] = useState(false);
  return (
    <>
      <div className="row format-bar" data-repeats>
        {formats.map(({ name, label, icon, toggle }) => (
          <IconButton
            key={name}
            icon={icon}
            label={label}
            aria-pressed={active.includes(name)}
            onClick={() => toggle(editor.chain().focus()).run()}
          />
        ))}
        <IconButton
          icon={Link2}
          label="Link"
          aria-pressed={active.includes("link")}
          onClick={() => {
            // The dialog gives the focus back to where it was.
            editor.view.focus();
            setLinking(true);
          }}
        />
        {active.includes("table") ? (
          Object.entries(tableCommands).map(([command, label]) => (
            <button
              key={command}
              type="button"
              onClick={() => editor.chain().focus()[command as keyof typeof tableCommands]().run()}
            >
              {label}
            </button>
          ))
        ) : (
          <IconButton icon={Table} label="Table" onClick={() => editor.chain().focus().insertTable().run()} />
        )}
      </div>
      {isLinking && <LinkDialog editor={editor} onClose={() => setLinking(false)} />}
    </>
  );
}
