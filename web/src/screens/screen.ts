import type { Link } from "../site/schemas";

export interface Screen {
  element: HTMLElement;
  /** What a link to it must hold. */
  share(): Link;
  /** Ends its work. */
  close(): void;
}
