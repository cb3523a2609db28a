// Times are wall-clock milliseconds of the output's zone, so they are always formatted as UTC.

const DAY = 86400000;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

const number = (value) => value.toLocaleString("en-US", { maximumFractionDigits: 1 });
const plural = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
const percent = (share) => `${Math.round(100 * share)}%`;

const year = (time) => new Date(time).getUTCFullYear();
const month = (time) => MONTHS[new Date(time).getUTCMonth()];
const dayOfYear = (time) => `${new Date(time).getUTCDate()} ${month(time)}`;
const date = (time) => `${dayOfYear(time)} ${year(time)}`;
const clock = (time) => new Date(time).toISOString().slice(-13, -8);
const moment = (time) => (time % DAY ? `${date(time)}, ${clock(time)}` : date(time));
const dates = (first, last) => (date(first) === date(last) ? date(first) : `${date(first)} – ${date(last)}`);

// The name of a calendar span, or for an axis, the short name of its start.
function spanName(start, end, short = false) {
  const days = (end - start) / DAY;
  const startsMonth = new Date(start).getUTCDate() === 1;
  if (days >= 365 && startsMonth && month(start) === "Jan") {
    return days <= 366 || short ? `${year(start)}` : `${year(start)}–${year(end - 1)}`;
  }
  if (days >= 89 && days <= 92 && startsMonth)
    return `Q${MONTHS.indexOf(month(start)) / 3 + 1} ${year(start)}`;
  if (days >= 28 && startsMonth) return `${month(start)} ${year(start)}`;
  if (days >= 1) return date(start);
  return `${short ? dayOfYear(start) : date(start)}, ${clock(start)}`;
}
