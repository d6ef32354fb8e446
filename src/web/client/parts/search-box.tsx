import { useCombobox } from 'downshift';
import { Search } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import type { Match } from '../../api/explore.js';
import { useData } from '../api/repository.js';
import { KindIcon, kindTitle, labelOf } from './asset.js';
import { useSettled } from './hooks.js';
import { Spinner } from './states.js';

interface SearchBoxProps {
  readonly label: string;
  readonly only?: 'jobs';
  readonly asOf?: string;
  readonly onChoose: (match: Match) => void;
}

export function SearchBox({ label, only, asOf, onChoose }: SearchBoxProps) {
  const [text, setText] = useState('');
  const q = useSettled(text.trim());
  const search = useData<{ matches: Match[] }>('/search', { q, only, asOf }, { enabled: q !== '', keep: true });
  const isBehind = q !== text.trim() || search.isPlaceholderData || search.isLoading;
  const items = text.trim() === '' ? [] : (search.data?.matches ?? []);

  // Enter may come before the matches for what was typed, and must not choose among the older ones.
  const isAwaited = useRef(false);
  const { isOpen, highlightedIndex, selectItem, getLabelProps, getInputProps, getMenuProps, getItemProps } =
    useCombobox({
      items,
      inputValue: text,
      selectedItem: null,
      defaultHighlightedIndex: 0,
      itemToString: () => '',
      stateReducer: (_, { type, changes }) =>
        type === useCombobox.stateChangeTypes.InputBlur ? { ...changes, selectedItem: null } : changes,
      onSelectedItemChange: ({ selectedItem }) => {
        if (!selectedItem) return;
        setText('');
        onChoose(selectedItem);
      },
    });
  const [first] = items;
  useEffect(() => {
    if (isBehind || !isAwaited.current) return;
    isAwaited.current = false;
    if (first) selectItem(first);
  }, [isBehind, first, selectItem]);

  const isShown = isOpen && text.trim() !== '';
  return (
    <div className="search">
      <label className="unseen" {...getLabelProps()}>
        {label}
      </label>
      {isShown && isBehind ? <Spinner /> : <Search />}
      <input
        placeholder={label}
        spellCheck={false}
        autoCapitalize="off"
        maxLength={200}
        aria-keyshortcuts="/"
        onKeyDownCapture={(event) => {
          isAwaited.current = event.key === 'Enter' && isBehind && text.trim() !== '';
          if (isAwaited.current) event.stopPropagation();
          if (event.key === 'Escape') setText('');
        }}
        {...getInputProps({ onChange: ({ currentTarget }) => setText(currentTarget.value) })}
      />
      <kbd className="wide-only">/</kbd>
      <div className="matches" hidden={!isShown}>
        <ul {...getMenuProps()}>
          {items.map((item, index) => (
            <li
              key={`${item.asset} ${item.column}`}
              data-active={index === highlightedIndex}
              {...getItemProps({ item, index })}
            >
              <KindIcon kind={item.column === undefined ? item.kind : 'column'} />
              <span className="two-lines">
                <span className="name clipped">{labelOf(item)}</span>
                <span className="small muted clipped">
                  {item.column === undefined ? kindTitle(item) : 'Column'}
                  {item.detail && ` · ${item.detail}`}
                </span>
              </span>
            </li>
          ))}
        </ul>
        {items.length === 0 && (
          <p className="muted" role="status">
            {search.error?.message ?? (isBehind ? 'Searching…' : 'Nothing has a name like that.')}
          </p>
        )}
      </div>
    </div>
  );
}
