import { type ChainedCommands, type Editor, useEditorState } from "@tiptap/react";
import {
  Bold,
  Code,
  Heading2,
  Italic,
  List,
  ListChecks,
  ListOrdered,
  type LucideIcon,
  Quote,
} from "lucide-react";
import type { ReactElement } from "react";
import { IconButton } from "../ui/icon-button.tsx";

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

export function FormatBar({ editor }: { editor: Editor }): ReactElement {
  const active = useEditorState({
    editor,
    selector: () => formats.map(({ name }) => editor.isFocused && editor.isActive(name)),
  });
  return (
    <div className="row format-bar">
      {formats.map(({ name, label, icon, toggle }, index) => (
        <IconButton
          key={name}
          icon={icon}
          label={label}
          aria-pressed={active[index]}
          onClick={() => toggle(editor.chain().focus()).run()}
        />
      ))}
    </div>
  );
}
