import { Check, Copy } from 'lucide-react';
import { useEffect, useState } from 'react';

const SHOWN_MS = 2500;

export function CopyButton({ text, label, quiet }: { text: string; label: string; quiet?: boolean }) {
  const [outcome, setOutcome] = useState<'Copied' | 'The browser refused to copy'>();
  useEffect(() => {
    const timer = setTimeout(() => setOutcome(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [outcome]);
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome('Copied');
    } catch {
      setOutcome('The browser refused to copy');
    }
  }
  return (
    <button className={quiet ? 'button quiet small' : 'button'} onClick={() => void copy()}>
      {outcome === 'Copied' ? <Check /> : <Copy />} <span aria-live="polite">{outcome ?? label}</span>
    </button>
  );
}
