const filters = document.getElementById("filters");
const cards = [...document.querySelectorAll("#claims article")];

function applyFilters() {
  const { paper, verdict, words, count } = filters.elements;
  for (const card of cards) {
    card.hidden = !(
      ["", card.dataset.paper].includes(paper.value) &&
      ["", card.dataset.verdict].includes(verdict.value) &&
      card.textContent.toLowerCase().includes(words.value.toLowerCase())
    );
  }
  count.value = `${cards.filter((card) => !card.hidden).length} of ${cards.length}`;
}

filters.addEventListener("input", applyFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
// A link to a claim must find it, even when the filters have hidden it.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link && document.getElementById(link.getAttribute("href").slice(1))?.hidden) {
    filters.reset();
    applyFilters();
  }
});
applyFilters();
