// Runs inside a report, and logs each text that is cut off, overlapped or too small to read.

const SMALLEST_PLOT_TEXT_PX = 10.5;
const WIDE_SCREEN_PX = 1920;

function complain(fault, what) {
  console.log(`FAULT at ${innerWidth} px: ${fault}: ${what.trim().slice(0, 60)}`);
}

// One for each line of each text.
function textBoxes() {
  const boxes = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (walker.nextNode()) {
    const node = walker.currentNode;
    range.selectNodeContents(node);
    for (const box of node.data.trim() ? range.getClientRects() : []) {
      // A font's box is taller than its letters.
      const slack = Math.min(box.height, box.width) / 5;
      const {left, right} = box;
      boxes.push({node, left, right, top: box.top + slack, bottom: box.bottom - slack});
    }
  }
  return boxes.sort((a, b) => a.top - b.top);
}

function checkText(box) {
  const element = box.node.parentElement;
  const plot = element.closest('svg');
  const frame = (plot ?? element.closest('td, th, li, pre, body')).getBoundingClientRect();
  if (box.left < frame.left - 1 || box.right > frame.right + 1 ||
      (plot && (box.top < frame.top || box.bottom > frame.bottom))) {
    complain('cut off', box.node.data);
  }
  const scale = plot ? frame.width / plot.viewBox.baseVal.width : 0;
  if (plot && scale * parseFloat(getComputedStyle(element).fontSize) < SMALLEST_PLOT_TEXT_PX) {
    complain('too small', box.node.data);
  }
}

function checkOverlaps(boxes) {
  boxes.forEach((box, i) => {
    for (let j = i + 1; j < boxes.length && boxes[j].top < box.bottom; ++j) {
      const other = boxes[j];
      if (other.node !== box.node && other.left < box.right - 1 && box.left < other.right - 1) {
        complain('overlap', `${box.node.data} / ${other.node.data}`);
      }
    }
  });
}

function checkScrolling(region) {
  if (region.scrollWidth <= region.clientWidth + 1) {
    return;
  }
  const name = region.ariaLabel;
  if (innerWidth >= WIDE_SCREEN_PX) {
    complain('scrolls on a wide screen', name);
  }
  if (getComputedStyle(region, '::before').visibility !== 'visible') {
    complain('scrolls without a cue', name);
  }
  region.scrollLeft = region.scrollWidth;
  const label = region.querySelector('tbody th').getBoundingClientRect();
  if (label.left < region.getBoundingClientRect().left - 1 || label.width > region.clientWidth / 2) {
    complain('loses or is filled by its row labels', name);
  }
}

function checkLayout() {
  if (document.documentElement.scrollWidth > innerWidth) {
    complain('cut off', 'the page');
  }
  const boxes = textBoxes();
  boxes.forEach(checkText);
  checkOverlaps(boxes);
  document.querySelectorAll('.scroll').forEach(checkScrolling);
  console.log(`CHECKED at ${innerWidth} px: ${boxes.length} lines`);
}

for (const folded of document.querySelectorAll('details')) folded.open = true;
// The scrolling cue is an animation, which starts only with a drawn frame.
addEventListener('load', () => requestAnimationFrame(() => requestAnimationFrame(checkLayout)));
