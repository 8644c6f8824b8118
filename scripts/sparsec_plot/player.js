// Steps through the images of each animation, of which all but one are hidden.
for (const player of document.querySelectorAll(".player")) {
  const frames = player.querySelectorAll("img");
  const button = player.querySelector("button");
  const slider = player.querySelector("input");
  const counter = player.querySelector("output");
  let timer = null;

  const show = (index) => {
    frames.forEach((frame, k) => (frame.hidden = k !== index));
    slider.value = index;
    counter.value = `${index + 1} / ${frames.length}`;
  };
  const pause = () => {
    clearInterval(timer);
    timer = null;
    button.textContent = "Play";
  };
  const play = () => {
    const advance = () => show((slider.valueAsNumber + 1) % frames.length);
    timer = setInterval(advance, Number(player.dataset.pause));
    button.textContent = "Pause";
  };

  button.addEventListener("click", () => (timer === null ? play() : pause()));
  slider.addEventListener("input", () => {
    pause();
    show(slider.valueAsNumber);
  });
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) play();
}
