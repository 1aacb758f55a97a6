// The files that wait above the message box until Send: from the camera, a file dialog, a paste or a drop.
window.chatFiles = (() => {
  const [attach, tray, refusal] = ["attach", "tray", "tray-refusal"].map((id) => document.getElementById(id));
  const limits = attach.dataset;
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  let waiting = [];

  // A PDF, or a picture that this browser cannot draw, shows its name.
  function preview(file) {
    const tile = make("span", { className: "file", textContent: file.name });
    const picture = make("img", { alt: file.name, src: URL.createObjectURL(file) });
    picture.decode().then(() => tile.replaceChildren(picture), () => {}).finally(() => URL.revokeObjectURL(picture.src));
    return tile;
  }

  function show(files, cause = "") {
    waiting = files;
    tray.replaceChildren(
      ...files.map((file) => {
        const remove = make("button", { type: "button", textContent: "×", onclick: () => show(waiting.filter((each) => each !== file)) });
        remove.setAttribute("aria-label", `${limits.remove} ${file.name}`);
        const item = make("span", { className: "waiting-file" });
        item.append(preview(file), remove);
        return item;
      }),
    );
    refusal.textContent = cause;
    refusal.hidden = !cause;
    document.dispatchEvent(new Event("tray-changed"));
  }

  function add(files, cause = "") {
    const large = files.find((file) => file.size > limits.mostBytes);
    const all = [...waiting, ...files.filter((file) => file.size <= limits.mostBytes)];
    show(all.slice(0, limits.mostFiles), cause || (large ? `${large.name}: ${limits.tooLarge}` : all.length > limits.mostFiles ? limits.tooMany : ""));
  }

  // Empties the tray, and gives its files in groups that each fit in one request.
  function take() {
    const groups = [];
    let room = -1;
    for (const file of waiting) {
      if (file.size > room) {
        groups.push([]);
        room = limits.mostBytes;
      }
      groups.at(-1).push(file);
      room -= file.size;
    }
    show([]);
    return groups;
  }

  attach.addEventListener("change", ({ target }) => {
    add([...target.files]);
    target.value = "";
    if (matchMedia("(hover: hover)").matches) document.getElementById("text").focus();
  });
  // A form without a file field gets these too, so that the bot can say that they were not kept.
  // Word and Excel copy a picture of the cells along with their text, and the text is what was meant.
  document.addEventListener("paste", (event) => {
    const { files, types } = event.clipboardData;
    if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    add([...files]);
  });
  for (const name of ["dragover", "drop"]) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      if (name === "drop") add([...event.dataTransfer.files]);
    });
  }

  return { add, take, preview, any: () => waiting.length > 0 };
})();
