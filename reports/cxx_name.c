#include "reports/cxx_name.h"

/* Compilers nest less than this; it bounds the recursion for text that is no name. */
#define DEEPEST_LIST 48

#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"
#define UPPER_CASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"

#define for_each_child(child, name, node)                                 \
	for (uint32_t child = (node) + 1; (child) < (name)->at[node].end; \
	     (child) = (name)->at[child].end)

struct parser {
	cxx_name name;
	const char *at;
	const char *end;
};

static uint32_t add_node(struct parser *parser, enum cxx_kind kind, uint32_t parent,
			 const char *text_end)
{
	uint32_t index = parser->name.count;

	*vec_push(&parser->name) = (struct cxx_node){ kind, text_between(parser->at, text_end),
						      .parent = parent, .end = index + 1 };
	parser->at = text_end;
	return index;
}

static bool accept(struct parser *parser, const char *prefix)
{
	bool found = text_starts_with(text_between(parser->at, parser->end), text_of(prefix));

	parser->at += found ? strlen(prefix) : 0;
	return found;
}

static bool is_at(const struct parser *parser, const char *characters)
{
	return parser->at < parser->end && strchr(characters, *parser->at);
}

static bool parse_item(struct parser *parser, uint32_t parent, int depth);

/* NOLINTBEGIN(misc-no-recursion): DEEPEST_LIST bounds it */
static bool parse_list(struct parser *parser, uint32_t parent, int depth)
{
	const char *closer = *parser->at == '<' ? ">" : ")";
	uint32_t list = add_node(parser, CXX_LIST, parent, parser->at + 1);

	do {
		if (depth > DEEPEST_LIST || !parse_item(parser, list, depth + 1))
			return false;
	} while (accept(parser, ","));
	parser->name.at[list].end = parser->name.count;
	return accept(parser, closer);
}

/* GCC spells a lambda {lambda(int)#2}, and LLVM 'lambda0'(int). */
static bool parse_lambda(struct parser *parser, uint32_t item, bool is_llvm, int depth)
{
	uint32_t lambda =
		add_node(parser, CXX_LAMBDA, item, parser->at + strspn(parser->at, DIGITS));

	if ((is_llvm && !accept(parser, "'")) || !is_at(parser, "(") ||
	    !parse_list(parser, lambda, depth))
		return false;
	if (is_llvm)
		return true;
	parser->name.at[lambda].text = (struct text){ parser->at, strspn(parser->at, "#" DIGITS) };
	parser->at += parser->name.at[lambda].text.length;
	return accept(parser, "}");
}

static bool parse_word(struct parser *parser, uint32_t item, int depth)
{
	const char *end = parser->at;
	uint32_t word;

	while (end < parser->end && !strchr("<>(),", *end) && strncmp(end, "::", 2) != 0)
		end++;
	word = add_node(parser, CXX_WORD, item, end);
	while (is_at(parser, "<("))
		if (!parse_list(parser, word, depth))
			return false;
	return true;
}

static bool parse_item(struct parser *parser, uint32_t parent, int depth)
{
	uint32_t item = add_node(parser, CXX_ITEM, parent, parser->at);

	while (accept(parser, " "))
		continue;
	while (parser->at < parser->end && !is_at(parser, ",>)")) {
		bool follows_scope = accept(parser, "::"), is_llvm = accept(parser, "'lambda");
		uint32_t part = parser->name.count;

		if (is_llvm || accept(parser, "{lambda")
			    ? !parse_lambda(parser, item, is_llvm, depth)
			    : !parse_word(parser, item, depth))
			return false;
		parser->name.at[part].follows_scope = follows_scope;
		parser->name.at[part].end = parser->name.count;
	}
	parser->name.at[item].end = parser->name.count;
	return true;
}
/* NOLINTEND(misc-no-recursion) */

static bool consists_of(struct text text, const char *characters)
{
	for (size_t i = 0; i < text.length; i++)
		if (!strchr(characters, text.at[i]))
			return false;
	return true;
}

static bool has_any(struct text text, const char *characters)
{
	for (size_t i = 0; i < text.length; i++)
		if (strchr(characters, text.at[i]))
			return true;
	return false;
}

/* Whether @part goes on from the one before with no "::", as "const" and "*" do. */
static bool is_qualifier(const cxx_name *name, uint32_t part)
{
	return part != name->at[part].parent + 1 && !name->at[part].follows_scope;
}

static bool has_parameters(const cxx_name *name)
{
	for_each_child(part, name, 0)
		for_each_child(list, name, part)
			if (*name->at[list].text.at == '(')
				return true;
	return false;
}

/* Tells "int ns::f(int)" from "thread 7 (python)", "Intel(R) Arc" and "Copy Engine<1,0>". */
static bool is_declaration(const cxx_name *name)
{
	bool may_have_type = has_parameters(name);

	for_each_child(part, name, 0) {
		struct text text = name->at[part].text;

		if (name->at[part].kind == CXX_LAMBDA || text_equal(text, TEXT(" const")))
			continue;
		text_skip(&text, TEXT("void "));
		if (is_qualifier(name, part) || text_ends_with(name->at[part].text, TEXT(" ")) ||
		    !consists_of(text, LOWER_CASE UPPER_CASE DIGITS "_$~*& ") ||
		    (!may_have_type && has_any(text, " ")))
			return false;
	}
	return true;
}

/* The word that says what @item is: the last, leaving aside lambdas and their operator(). */
static uint32_t main_word(const cxx_name *name, uint32_t item)
{
	uint32_t found = NONE;

	for_each_child(part, name, item)
		if (name->at[part].kind == CXX_WORD && !is_qualifier(name, part) &&
		    !text_equal(name->at[part].text, TEXT("operator")))
			found = part;
	return found;
}

enum argument_rank {
	ARGUMENT_SCALAR,
	ARGUMENT_CLASS,
	ARGUMENT_FUNCTOR,
};

/* The libraries' own classes have capitals or underscores; bf16 and float have neither. */
static enum argument_rank rank_of(const cxx_name *name, uint32_t item)
{
	uint32_t word = main_word(name, item);
	struct text text = word == NONE ? TEXT("") : name->at[word].text;

	for_each_child(part, name, item)
		if (name->at[part].kind == CXX_LAMBDA)
			return ARGUMENT_FUNCTOR;
	if (text_find(text, TEXT("unctor")) || text_ends_with(text, TEXT("Op")))
		return ARGUMENT_FUNCTOR;
	if (!has_any(text, UPPER_CASE "_") || has_any(text, "*") || *text.at == '_' ||
	    text_equal(text, TEXT("BFloat16")) || text_equal(text, TEXT("Half")))
		return ARGUMENT_SCALAR;
	return ARGUMENT_CLASS;
}

static void weigh_item(cxx_name *name, uint32_t item)
{
	uint32_t word = main_word(name, item), before = NONE, lambda = NONE;

	for_each_child(part, name, item) {
		struct cxx_node *node = &name->at[part];

		if (part == word || (item && is_qualifier(name, part) && lambda == NONE))
			node->weight = CXX_CORE;
		/* A scope with a capital or template arguments is a class, not a namespace. */
		if (part == word && before != NONE && name->at[before].text.length &&
		    !has_any(name->at[before].text, " ") &&
		    (name->at[before].end > before + 1 ||
		     has_any((struct text){ name->at[before].text.at, 1 }, UPPER_CASE)))
			name->at[before].weight = CXX_CORE;
		/* The outermost lambda is the one that its author would count. */
		if (node->kind == CXX_LAMBDA && lambda == NONE && (word == NONE || part > word)) {
			lambda = part;
			node->weight = !item || word == NONE ? CXX_CORE : CXX_DETAIL;
		}
		before = part;
	}
}

static void weigh_arguments(cxx_name *name, uint32_t list)
{
	enum argument_rank best_rank = ARGUMENT_SCALAR;
	uint32_t best = NONE;

	name->at[list].weight = CXX_DETAIL;
	for_each_child(item, name, list) {
		enum argument_rank rank = rank_of(name, item);

		name->at[item].weight = CXX_DETAIL;
		if (rank > best_rank) {
			best_rank = rank;
			best = item;
		}
	}
	if (best != NONE)
		name->at[list].weight = name->at[best].weight = CXX_FUNCTOR;
}

/* One word in capitals is no parameter, but a tracer's remark, as in MemoryCopy(M2D). */
static void weigh_parameters(cxx_name *name, uint32_t list)
{
	struct cxx_node *node = &name->at[list];

	if (node->end == list + 3 && consists_of(node[2].text, UPPER_CASE DIGITS " "))
		node[0].weight = node[1].weight = CXX_CORE;
}

cxx_name cxx_name_parse(const char *string)
{
	struct text whole = text_of(string);
	const char *suffix = text_ends_with(whole, TEXT("]")) ? strrchr(string, '[') : NULL;
	struct parser parser = { .at = string, .end = suffix ? suffix : text_end(whole) };
	cxx_name *name = &parser.name;

	if (!parse_item(&parser, NONE, 0) || parser.at != parser.end || !is_declaration(name) ||
	    main_word(name, 0) == NONE || !name->at[main_word(name, 0)].text.length) {
		vec_free(name);
		return *name;
	}
	for (uint32_t i = 0; i < name->count; i++) {
		if (name->at[i].kind == CXX_ITEM)
			weigh_item(name, i);
		else if (name->at[i].kind == CXX_LIST && *name->at[i].text.at == '<')
			weigh_arguments(name, i);
		else if (name->at[i].kind == CXX_LIST)
			weigh_parameters(name, i);
	}
	for_each_child(part, name, 0) {
		struct text *text = &name->at[part].text;
		const char *after_type = memrchr(text->at, ' ', text->length);

		if (after_type && !is_qualifier(name, part))
			*text = text_between(after_type + 1, text_end(*text));
	}
	name->at[0].weight = CXX_CORE;
	if (suffix) {
		add_node(&parser, CXX_SUFFIX, 0, text_end(whole));
		vec_last(name)->weight = CXX_SHAPE;
		name->at[0].end = name->count;
	}
	return *name;
}

void cxx_name_keep(cxx_name *name, enum cxx_weight least)
{
	vec_for_each(node, name)
		node->is_shown = node->weight >= least &&
				 (node->parent == NONE || name->at[node->parent].is_shown);
}

void cxx_name_reveal(cxx_name *name, uint32_t index)
{
	for (; index != NONE; index = name->at[index].parent) {
		name->at[index].is_shown = true;
		for_each_child(part, name, index)
			if (name->at[index].kind == CXX_ITEM && name->at[part].weight == CXX_CORE)
				name->at[part].is_shown = true;
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): DEEPEST_LIST bounds it */
static void write_node(struct sink *out, const cxx_name *name, uint32_t index)
{
	const struct cxx_node *node = &name->at[index];
	bool is_first = true;

	sink_string(out, node->kind == CXX_LAMBDA ? "lambda" : "");
	sink_text(out, text_trim_end(node->text));
	for_each_child(child, name, index) {
		if (!name->at[child].is_shown)
			continue;
		if (!is_first && (node->kind == CXX_LIST || name->at[child].follows_scope))
			sink_string(out, node->kind == CXX_LIST ? ", " : "::");
		write_node(out, name, child);
		is_first = false;
	}
	if (node->kind == CXX_LIST)
		sink_char(out, *node->text.at == '<' ? '>' : ')');
}

void cxx_name_write(struct sink *out, const cxx_name *name)
{
	write_node(out, name, 0);
}
