const LENGTHS_MINUTES = { '1 hour': 60, '4 hours': 240, '1 day': 1440, '3 days': 4320, '1 week': 10_080 };

export const LengthOptions = ({ prefix = '' }: { prefix?: string }) => (
  <>
    {Object.entries(LENGTHS_MINUTES).map(([label, minutes]) => (
      <option key={label} value={minutes}>
        {prefix + label}
      </option>
    ))}
  </>
);

/**
 * Stops the second click of a double click on any button within. The first may have finished by then,
 * and another button may be under the pointer.
 */
export function stopSecondClick(event: MouseEvent): void {
  if (event.detail < 2 || !(event.target instanceof HTMLButtonElement)) return;
  event.preventDefault();
  event.stopPropagation();
}
