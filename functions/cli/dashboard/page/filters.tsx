import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Field } from './parts.js';
import { href, type PageAddress, setParams } from './route.js';
import { utc } from './words.js';

export interface Filter {
  name: string;
  label: string;
  /** The first is what an address without the parameter means. */
  choices?: readonly (readonly [value: string, label: string])[];
  placeholder?: string;
  isTime?: boolean;
}

export const anyOf = (values: readonly string[]): Filter['choices'] => [
  ['', 'any'],
  ...values.map((value) => [value, value] as const),
];

const utcField = (time: string) => (Number.isNaN(Date.parse(time)) ? '' : utc(time, 19).replace(' ', 'T'));

function FilterField({ filter, value }: { filter: Filter; value: string }) {
  const { name, label, choices, placeholder, isTime } = filter;
  const set = (text: string) => setParams({ [name]: isTime && text ? `${`${text}:00`.slice(0, 19)}Z` : text.trim() });
  return (
    <Field label={label} isSet={value !== ''}>
      {(id) =>
        choices ? (
          <select id={id} value={value} onChange={(event) => set(event.currentTarget.value)}>
            {choices.map(([choice, text]) => (
              <option key={choice} value={choice}>
                {text}
              </option>
            ))}
            {!choices.some(([choice]) => choice === value) && <option value={value}>{value}</option>}
          </select>
        ) : (
          <TextField id={id} value={isTime ? utcField(value) : value} {...{ isTime, placeholder, set }} />
        )
      }
    </Field>
  );
}

/**
 * Pressing the mouse on a row ends the typing, and a list that was replaced then would never get the click. So a change
 * waits for the button to come up, and is dropped if the click has led to another address.
 */
function useAfterClick(): (change: () => void) => void {
  const press = useRef<{ change?: () => void }>(undefined);
  useEffect(() => {
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    function down({ button, target }: MouseEvent) {
      // A menu that opens keeps the button's release to itself.
      press.current = button === 0 && !(target as Element).closest('select, input') ? {} : undefined;
    }
    function up() {
      const [change, address] = [press.current?.change, location.hash];
      press.current = undefined;
      if (change) setTimeout(() => location.hash === address && change());
    }
    addEventListener('mousedown', down, options);
    addEventListener('mouseup', up, options);
    addEventListener('dragend', up, options);
    return () => listening.abort();
  }, []);
  return (change) => {
    if (press.current) press.current.change = change;
    else change();
  };
}

/** Set only when the address changes, so that a refresh does not undo what is half typed. */
function TextField(props: {
  id: string;
  value: string;
  isTime?: boolean;
  placeholder?: string;
  set(text: string): void;
}) {
  const input = useRef<HTMLInputElement>(null);
  const afterClick = useAfterClick();
  useLayoutEffect(() => {
    if (input.current) input.current.value = props.value;
  }, [props.value]);
  return (
    <input
      id={props.id}
      ref={input}
      type={(props.isTime ? 'datetime-local' : 'search') as 'search'}
      placeholder={props.placeholder}
      spellcheck={false}
      step={props.isTime ? 1 : undefined}
      onChange={({ currentTarget: { value } }) => afterClick(() => props.set(value))}
    />
  );
}

/** The `rare` ones are folded away unless they are set. */
export function Filters({ route, usual, rare = [] }: { route: PageAddress; usual: Filter[]; rare?: Filter[] }) {
  const isSet = ({ name }: Filter) => Boolean(route.params[name]);
  const [isUnfolded, setUnfolded] = useState(false);
  const showsAll = isUnfolded || rare.length === 0;
  return (
    <search class="filters">
      {[...usual, ...rare.filter((filter) => showsAll || isSet(filter))].map((filter) => (
        <FilterField key={filter.name} filter={filter} value={route.params[filter.name] ?? ''} />
      ))}
      <div class="actions">
        {rare.length > 0 && (
          <button type="button" aria-expanded={isUnfolded} onClick={() => setUnfolded(!isUnfolded)}>
            {isUnfolded ? 'Fewer filters' : 'More filters'}
          </button>
        )}
        {[...usual, ...rare].some(isSet) && <a href={href(route.path)}>Clear</a>}
      </div>
    </search>
  );
}

/** Those that several pages have. */
export const FILTERS = {
  cluster: { name: 'cluster', label: 'Cluster', placeholder: 'name, or prod-*' },
  group: { name: 'group', label: 'Group', placeholder: 'name, or gpu-*' },
  team: { name: 'team', label: 'Team', placeholder: 'name, or web-*' },
  account: { name: 'account', label: 'Account', placeholder: '12 digits' },
  region: { name: 'region', label: 'Region', placeholder: 'any' },
  ami: { name: 'ami', label: 'AMI', placeholder: 'id or name' },
} satisfies Record<string, Filter>;
