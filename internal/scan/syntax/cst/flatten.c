//go:build cgo

#include "flatten.h"

#include <stdlib.h>
#include <string.h>

enum { error_symbol = UINT16_MAX };

// Tree-sitter has one allocator for the process, and a parse stays on its thread.
static _Thread_local size_t allowance, *stop_flag;

static void *charged(void *memory, size_t size) {
	if (memory == NULL && size > 0) abort(); // as tree-sitter's own allocator does
	if (size <= allowance) allowance -= size;
	else if (stop_flag != NULL) __atomic_store_n(stop_flag, 1, __ATOMIC_RELAXED);
	return memory;
}

static void *metered_malloc(size_t size) { return charged(malloc(size), size); }
static void *metered_calloc(size_t count, size_t size) { return charged(calloc(count, size), count * size); }
static void *metered_realloc(void *old, size_t size) { return charged(realloc(old, size), size); }

void cst_meter_allocations(void) { ts_set_allocator(metered_malloc, metered_calloc, metered_realloc, free); }

// punctuation returns the character of a token that only separates others, or 0.
static char punctuation(const cst_row *row, const char *source) {
	if (row->named || row->end - row->start != 1) return 0;
	return strchr("()[]{},;.:=\"'`", source[row->start]) ? source[row->start] : 0;
}

// error_line follows the first broken node down to the error, which may be a token that trees hide.
static uint32_t error_line(TSNode node) {
	if (!ts_node_has_error(node)) return 0;
	TSTreeCursor cursor = ts_tree_cursor_new(node);
	bool more = ts_tree_cursor_goto_first_child(&cursor);
	while (more && ts_node_symbol(node) != error_symbol) {
		TSNode kid = ts_tree_cursor_current_node(&cursor);
		if (ts_node_has_error(kid)) {
			node = kid;
			more = ts_tree_cursor_goto_first_child(&cursor);
		} else {
			more = ts_tree_cursor_goto_next_sibling(&cursor);
		}
	}
	ts_tree_cursor_delete(&cursor);
	return ts_node_start_point(node).row + 1;
}

// flatten does not recurse, since a tree may be as deep as its source is long.
static cst_table flatten(TSNode root, const char *source, const size_t *stop) {
	cst_table table = {.error_line = error_line(root)};
	TSTreeCursor cursor = ts_tree_cursor_new(root);
	uint32_t room = 0, parent = 0;
	char previous = 0;
	while (!__atomic_load_n(stop, __ATOMIC_RELAXED)) {
		TSNode node = ts_tree_cursor_current_node(&cursor);
		cst_row row = {
			.parent = parent,
			.start = ts_node_start_byte(node),
			.end = ts_node_end_byte(node),
			.line = ts_node_start_point(node).row + 1,
			.symbol = ts_node_symbol(node),
			.named = ts_node_is_named(node),
		};
		bool comment = ts_node_is_extra(node) && row.symbol != error_symbol;
		char mark = punctuation(&row, source);
		bool hole = mark == ',' && (previous == ',' || previous == '[');
		if (!comment) previous = mark;
		if (table.count == 0 || (!comment && (!mark || hole))) {
			if (table.count == room) {
				room = 2 * room + 1024;
				table.rows = metered_realloc(table.rows, room * sizeof row);
			}
			row.field = ts_tree_cursor_current_field_id(&cursor);
			if (table.count > 0) table.rows[parent].kids++;
			table.rows[table.count++] = row;
			if (ts_tree_cursor_goto_first_child(&cursor)) {
				parent = table.count - 1;
				continue;
			}
		}
		while (!ts_tree_cursor_goto_next_sibling(&cursor)) {
			if (!ts_tree_cursor_goto_parent(&cursor)) {
				ts_tree_cursor_delete(&cursor);
				return table;
			}
			parent = table.rows[parent].parent;
		}
	}
	ts_tree_cursor_delete(&cursor);
	free(table.rows);
	return (cst_table){0};
}

cst_table cst_parse(const TSLanguage *language, const char *source, uint32_t size, size_t budget, size_t *stop) {
	allowance = budget;
	stop_flag = stop;
	TSParser *parser = ts_parser_new();
	ts_parser_set_language(parser, language);
	ts_parser_set_cancellation_flag(parser, stop);
	TSTree *tree = ts_parser_parse_string(parser, NULL, source, size);
	ts_parser_delete(parser);
	cst_table table = {0};
	if (tree != NULL) {
		table = flatten(ts_tree_root_node(tree), source, stop);
		ts_tree_delete(tree);
	}
	stop_flag = NULL;
	return table;
}
