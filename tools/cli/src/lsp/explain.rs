//! Hover and signature help.

use bt_compiler::internal::{ABOUT_IF, FUNCTIONS, NODES, Sort, Symbol};
use bt_grammar::ast::Span;
use bt_grammar::{Arena, Lexeme, Token};
use lsp_types::{
    Documentation, Hover, HoverContents, HoverParams, MarkupContent, MarkupKind,
    ParameterInformation, ParameterLabel, SignatureHelp, SignatureHelpParams, SignatureInformation,
};

use super::analysis::{Analysis, Cursor};
use super::context::Context;
use super::{Answer, Workspace};
use crate::source_map::shortened;

/// Something that takes arguments.
pub struct Callee {
    /// How it is used, or declared.
    pub usage: String,
    pub about: String,
    /// Each one's name, and how to show it.
    pub parameters: Vec<(String, String)>,
}

impl Callee {
    /// A program's own declaration hides a built-in one.
    pub fn find(program: &Analysis, name: &str) -> Option<Self> {
        let plain = |usage: &str, about: &str, parameters: Vec<&str>| Self {
            usage: usage.into(),
            about: about.into(),
            parameters: parameters.into_iter().map(|name| (name.into(), name.into())).collect(),
        };
        if let Some(symbol) =
            program.top_level(name).filter(|symbol| matches!(symbol.sort, Sort::Callable(_)))
        {
            let parameters = program.members(symbol).filter(|member| member.sort != Sort::Scratch);
            let parameters = parameters
                .map(|member| (member.name.clone(), declaration(program, member)))
                .collect();
            Some(Self {
                usage: declaration(program, symbol),
                about: symbol.docs.clone(),
                parameters,
            })
        } else if let Some(node) = NODES.iter().find(|node| node.name == name) {
            Some(plain(
                node.usage,
                node.about,
                node.parameters.iter().map(|&(name, _)| name).collect(),
            ))
        } else if let Some(function) = FUNCTIONS.iter().find(|function| function.name == name) {
            Some(plain(&function.usage(), function.about, function.parameters.into()))
        } else {
            (name == "if").then(|| plain("if(armed) { … } else { … }", ABOUT_IF, vec!["condition"]))
        }
    }
}

/// On one line. It shows a type that was left out.
pub fn declaration(program: &Analysis, symbol: &Symbol) -> String {
    let written = shortened(program.text(symbol.whole), 400);
    match (symbol.sort, &symbol.ty) {
        (Sort::Local, Some(ty)) => format!("var {}: {ty}", symbol.name),
        (Sort::Variable | Sort::Constant, Some(ty)) => match written.split_once('=') {
            Some((name, value)) if !name.contains(':') => {
                format!("{}: {ty} = {}", name.trim_end(), value.trim_start())
            }
            _ => written,
        },
        _ => written,
    }
}

pub fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

pub fn hover(workspace: &mut Workspace, asked: HoverParams) -> Answer<Option<Hover>> {
    let cursor = Cursor::new(workspace, &asked.text_document_position_params)?;
    let found = match cursor.symbol() {
        Some((symbol, span)) => Some((
            declaration(&cursor.program, symbol),
            symbol.docs.clone(),
            Span::new(span.start, span.end),
        )),
        None => built_in_at(&cursor).map(|(callee, span)| (callee.usage, callee.about, span)),
    };
    Ok(found.map(|(code, about, span)| Hover {
        contents: HoverContents::Markup(markdown(
            format!("```bt\n{code}\n```\n{about}").trim_end().into(),
        )),
        range: Some(cursor.document.range(span.start, span.end)),
    }))
}

/// The one or two words at the cursor, if a bracket follows them.
fn built_in_at(cursor: &Cursor) -> Option<(Callee, Span)> {
    let (text, arena) = (&*cursor.document.text, Arena::new());
    let tokens = bt_grammar::parse(text, &arena).tokens;
    let here = tokens
        .iter()
        .position(|lexeme| (lexeme.span.start..lexeme.span.end).contains(&cursor.offset))?;
    let mut candidates =
        [here.wrapping_sub(1)..here + 1, here..here + 2, here..here + 1].into_iter();
    candidates.find_map(|words| {
        tokens
            .get(words.end)
            .filter(|next| matches!(next.token, Token::OpenParen | Token::OpenBrace))?;
        let words: &[Lexeme<'_>] = tokens.get(words)?;
        let name = words.iter().map(|word| &text[word.span.range()]).collect::<Vec<_>>().join(" ");
        Some((Callee::find(&cursor.program, &name)?, words.first()?.span.to(words.last()?.span)))
    })
}

pub fn signature(
    workspace: &mut Workspace,
    asked: SignatureHelpParams,
) -> Answer<Option<SignatureHelp>> {
    let (cursor, arena) =
        (Cursor::new(workspace, &asked.text_document_position_params)?, Arena::new());
    let text = &*cursor.document.text;
    let call = Context::at(text, &bt_grammar::parse(text, &arena), cursor.offset)
        .call
        .filter(|call| !call.is_declaring);
    let Some((callee, call)) =
        call.and_then(|call| Some((Callee::find(&cursor.program, &call.name)?, call)))
    else {
        return Ok(None);
    };

    let (mut label, mut parameters) = (format!("{}(", call.name), Vec::new());
    for (_, written) in &callee.parameters {
        label += if parameters.is_empty() { "" } else { ", " };
        let start = label.encode_utf16().count() as u32;
        label += written;
        let label = ParameterLabel::LabelOffsets([start, label.encode_utf16().count() as u32]);
        parameters.push(ParameterInformation { label, documentation: None });
    }
    let named =
        call.label.and_then(|label| callee.parameters.iter().position(|(name, _)| name == label));
    let signature = SignatureInformation {
        label: label + ")",
        documentation: Some(Documentation::MarkupContent(markdown(callee.about))),
        parameters: Some(parameters),
        active_parameter: None,
    };
    let active_parameter = Some(named.unwrap_or(call.position) as u32);
    Ok(Some(SignatureHelp {
        signatures: vec![signature],
        active_signature: Some(0),
        active_parameter,
    }))
}
