import { Search } from 'lucide-react';

interface FilterFieldProps {
  readonly label: string;
  readonly initial: string;
  readonly maxLength?: number;
  readonly onChange: (text: string) => void;
}

export function FilterField({ label, initial, maxLength, onChange }: FilterFieldProps) {
  return (
    <div className="search">
      <Search />
      <input
        aria-keyshortcuts="/"
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={maxLength}
        defaultValue={initial}
        onChange={({ target }) => onChange(target.value)}
      />
    </div>
  );
}
