/** Files are copied into the study's folder, whether they are dropped on the page or chosen. */
import { useEffect, useRef, useState } from "preact/hooks";
import { newAttempt } from "../../questions";
import { edit, Refusal, root } from "../../server";
import type { Both } from "../../types";
import { Button } from "../../ui/buttons";
import { Problem } from "../../ui/status";
import { inBoth, t } from "../../words";

type Arrival = { name: string; file: File };

export function AddFiles() {
  const files = useRef<HTMLInputElement>(null);
  const folder = useRef<HTMLInputElement>(null);
  const copying = useRef(new AbortController());
  const [share, setShare] = useState<number | null>(null);
  const [error, setError] = useState<Both | null>(null);

  async function add(all: Arrival[]) {
    const arrivals = all.filter(({ name }) => !/(^|\/)\./.test(name));
    const batch = newAttempt();
    const total = arrivals.reduce((sum, { file }) => sum + file.size, 1);
    let copied = 0;
    copying.current = new AbortController();
    setError(null);
    try {
      for (const { name, file } of arrivals) {
        await copy(`${batch}/${name}`, file, copying.current.signal, (bytes) => setShare((copied + bytes) / total));
        copied += file.size;
      }
      await edit("take_in", { batch });
    } catch (refusal) {
      if (refusal instanceof Refusal) setError(refusal.words);
    }
    setShare(null);
  }

  async function addChosen(event: Event) {
    const input = event.currentTarget as HTMLInputElement;
    await add([...(input.files ?? [])].map((file) => ({ name: file.webkitRelativePath || file.name, file })));
    input.value = "";
  }

  useEffect(() => {
    const listening = new AbortController();
    async function onDrop(event: DragEvent) {
      event.preventDefault();
      const dropped = [...(event.dataTransfer?.items ?? [])].flatMap((item) => item.webkitGetAsEntry() ?? []);
      add((await Promise.all(dropped.map(filesIn))).flat());
    }
    addEventListener("dragover", (event) => event.preventDefault(), { signal: listening.signal });
    addEventListener("drop", onDrop, { signal: listening.signal });
    folder.current?.setAttribute("webkitdirectory", "");
    return () => listening.abort();
  }, []);

  return (
    <div class="drop">
      <p>{t("Drop images, maps, shapes or tables anywhere on this page.")}</p>
      <div class="row">
        <Button icon="file" disabled={share !== null} onClick={() => files.current?.click()}>
          {t("Add files")}
        </Button>
        <Button icon="folder" disabled={share !== null} onClick={() => folder.current?.click()}>
          {t("Add a folder")}
        </Button>
      </div>
      <input ref={files} type="file" multiple hidden onChange={addChosen} />
      <input ref={folder} type="file" hidden onChange={addChosen} />
      {share !== null && (
        <div class="busy" role="status">
          <span>{t("Copying into the study’s folder…")}</span>
          <Button look="quiet" onClick={() => copying.current.abort()}>
            {t("Cancel")}
          </Button>
          <progress value={share} />
        </div>
      )}
      <Problem error={error} />
    </div>
  );
}

/** Unlike fetch, this kind of request tells how far it has got. */
function copy(name: string, file: File, cancel: AbortSignal, onProgress: (bytes: number) => void) {
  return new Promise<void>((resolve, reject) => {
    const request = new XMLHttpRequest();
    const failed = new Refusal(inBoth("The files could not be copied. Check the free space, and add them again."));
    request.open("PUT", `${root}/arrivals/${name.split("/").map(encodeURIComponent).join("/")}`);
    request.responseType = "json";
    request.upload.onprogress = (event) => onProgress(event.loaded);
    request.onload = () => {
      if (request.response?.error) reject(new Refusal(request.response.error));
      else if (request.status === 200) resolve();
      else reject(failed);
    };
    request.onerror = () => reject(failed);
    request.onabort = reject;
    cancel.onabort = () => request.abort();
    request.send(file);
  });
}

async function filesIn(entry: FileSystemEntry): Promise<Arrival[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((found, failed) => (entry as FileSystemFileEntry).file(found, failed));
    return [{ name: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const arrivals = [];
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((found, failed) => reader.readEntries(found, failed));
    if (!some.length) return arrivals;
    arrivals.push(...(await Promise.all(some.map(filesIn))).flat());
  }
}
