//! What could be typed at the cursor.

use bt_compiler::internal::{ABORT_MODES, COOLDOWN_STARTS, FUNCTIONS, NODES, Sort, Symbol};
use bt_grammar::ast::Keyword;
use bt_grammar::{Arena, Token};
use bt_vm::internal::Kind;
use lsp_types::{
    CompletionItem, CompletionItemKind as Icon, CompletionParams, CompletionResponse, Documentation,
};

use super::analysis::{Analysis, Cursor};
use super::context::{Call, Context};
use super::explain::{Callee, declaration, markdown};
use super::{Answer, Workspace};

const DECLARING_WORDS: [&str; 10] =
    ["action", "condition", "const", "enum", "event", "import", "query", "slot", "tree", "var"];

pub fn complete(
    workspace: &mut Workspace,
    asked: CompletionParams,
) -> Answer<Option<CompletionResponse>> {
    let (cursor, arena) = (Cursor::new(workspace, &asked.text_document_position)?, Arena::new());
    let text = &*cursor.document.text;
    let context = Context::at(text, &bt_grammar::parse(text, &arena), cursor.offset);
    let mut offer =
        Offer { cursor: &cursor, program: &cursor.program, context: &context, items: Vec::new() };
    if !context.is_in_comment_or_string {
        offer.fill();
    }
    Ok(Some(offer.items.into()))
}

struct Offer<'a> {
    cursor: &'a Cursor,
    program: &'a Analysis,
    context: &'a Context<'a>,
    items: Vec<CompletionItem>,
}

impl Offer<'_> {
    fn fill(&mut self) {
        use Token::*;
        let context = self.context;
        let is_declaring = context.call.as_ref().is_some_and(|call| call.is_declaring);
        match (context.previous[0], &context.call) {
            (Some(Dot), _) if context.previous[1].is_some_and(Token::is_literal) => {}
            (Some(Dot), _) => match self
                .program
                .top_level(context.words[1])
                .filter(|owner| owner.sort == Sort::Enum)
            {
                Some(owner) => self.program.members(owner).for_each(|value| self.symbol(value)),
                Option::None => self.words(["x", "y", "z"], Icon::FIELD),
            },
            (Some(Arrow), _) | (Some(Colon), Option::None) => self.types(),
            (Some(Colon), _) if is_declaring => self.types(),
            (Some(OpenParen | Comma), _) if is_declaring => self.words(["ref"], Icon::KEYWORD),
            // A new name is being made up.
            (Some(Var), _) => {}
            (Some(Ref), _) if is_declaring => {}
            (previous, _)
                if context.depth == 0 && previous.is_some() && previous == context.declaration => {}
            _ if context.depth > 0 && context.declaration == Some(Enum) => {}
            (Some(Ref), Some(_)) => self.variables(),
            (_, Some(call)) if !is_declaring => self.argument(call),
            (
                Some(
                    Assign | Update(_) | Or | And | Compare(_) | Plus | Minus | Scale(_) | Not
                    | OpenParen,
                ),
                _,
            ) => self.values(),
            _ if context.depth == 0 => self.words(DECLARING_WORDS, Icon::KEYWORD),
            _ if context.declaration == Some(Action) => self.words(["var"], Icon::KEYWORD),
            (Some(Reactive | Random | Priority | Utility | Parallel), _) => {
                self.built_in_nodes(&format!("{} ", context.words[0]))
            }
            _ => {
                self.top_level(
                    |sort| matches!(sort, Sort::Callable(keyword) if keyword != Keyword::Query),
                );
                self.built_in_nodes("");
                self.variables();
                self.words(["if", "else", "var"], Icon::KEYWORD);
            }
        }
    }

    fn argument(&mut self, call: &Call<'_>) {
        let callee = Callee::find(self.program, &call.name);
        let parameter =
            call.label.or_else(|| Some(&callee.as_ref()?.parameters.get(call.position)?.0));
        let is_built_in = self.program.top_level(&call.name).is_none();
        match parameter.filter(|_| is_built_in) {
            Some("abort") => self.words(ABORT_MODES.map(|(word, _)| word), Icon::ENUM_MEMBER),
            Some("from") => self.words(COOLDOWN_STARTS.map(|(word, _)| word), Icon::ENUM_MEMBER),
            Some("event") => self.top_level(|sort| sort == Sort::Event),
            Some("step") => {
                self.top_level(|sort| {
                    matches!(sort, Sort::Callable(Keyword::Action | Keyword::Condition))
                });
                self.variables();
            }
            _ => {
                self.values();
                self.words(["ref"], Icon::KEYWORD);
            }
        }
        if matches!(self.context.previous[0], Some(Token::OpenParen | Token::Comma)) {
            for (name, written) in callee.iter().flat_map(|callee| &callee.parameters) {
                self.add(&format!("{name}:"), Icon::PROPERTY, written, "");
            }
        }
    }

    fn values(&mut self) {
        self.variables();
        self.top_level(|sort| {
            matches!(
                sort,
                Sort::Constant | Sort::Enum | Sort::Callable(Keyword::Condition | Keyword::Query)
            )
        });
        FUNCTIONS.iter().for_each(|function| {
            self.add(function.name, Icon::FUNCTION, &function.usage(), function.about)
        });
        self.words(["true", "false", "none"], Icon::KEYWORD);
    }

    fn variables(&mut self) {
        for &(name, start) in self.context.locals.iter().rev() {
            match self.program.symbol_at(&self.cursor.path, start) {
                Some((symbol, _)) => self.symbol(symbol),
                None => self.add(name, Icon::VARIABLE, "", ""),
            }
        }
        self.top_level(|sort| sort == Sort::Variable);
    }

    fn types(&mut self) {
        self.words(Kind::BUILT_IN.map(Kind::keyword), Icon::TYPE_PARAMETER);
        self.top_level(|sort| sort == Sort::Enum);
    }

    /// Those that begin with `typed`, without it.
    fn built_in_nodes(&mut self, typed: &str) {
        for node in &NODES {
            node.name
                .strip_prefix(typed)
                .into_iter()
                .for_each(|name| self.add(name, Icon::KEYWORD, node.usage, node.about));
        }
    }

    fn top_level(&mut self, is_wanted: fn(Sort) -> bool) {
        self.program
            .symbols()
            .iter()
            .filter(|symbol| is_wanted(symbol.sort))
            .for_each(|symbol| self.symbol(symbol));
    }

    fn symbol(&mut self, symbol: &Symbol) {
        let icon = match symbol.sort {
            Sort::Constant => Icon::CONSTANT,
            Sort::Enum => Icon::ENUM,
            Sort::EnumValue => Icon::ENUM_MEMBER,
            Sort::Event => Icon::EVENT,
            Sort::Callable(_) => Icon::FUNCTION,
            _ => Icon::VARIABLE,
        };
        self.add(&symbol.name, icon, &declaration(self.program, symbol), &symbol.docs);
    }

    fn words<'w>(&mut self, words: impl IntoIterator<Item = &'w str>, icon: Icon) {
        words.into_iter().for_each(|word| self.add(word, icon, "", ""));
    }

    fn add(&mut self, label: &str, icon: Icon, detail: &str, docs: &str) {
        self.items.push(CompletionItem {
            label: label.into(),
            kind: Some(icon),
            detail: (!detail.is_empty()).then(|| detail.into()),
            documentation: (!docs.is_empty())
                .then(|| Documentation::MarkupContent(markdown(docs.into()))),
            sort_text: Some(format!("{:06}", self.items.len())),
            ..CompletionItem::default()
        });
    }
}
