//! Everything that a module says, as lines that do not depend on how the input numbers its metadata
//! or its types.

use std::collections::HashMap;

use seldag_base::Diagnostic;
use seldag_ir::*;

struct Describer<'a> {
    module: &'a Module,
    lines: Vec<String>,
    /// The nodes that are to be described, and the position of each.
    nodes: Vec<Node>,
    positions: HashMap<Node, usize>,
}

pub fn describe(module: &Module) -> Result<Vec<String>, Diagnostic> {
    let header = format!("{:?} {:?} {:?}", module.triple, module.assembly, module.flags);
    let mut describer =
        Describer { module, lines: vec![header], nodes: Vec::new(), positions: HashMap::new() };
    for global in module.globals.indices() {
        describer.global(global)?;
    }
    let units = describer.nodes(module.compile_units().iter().copied())?;
    describer.lines.push(units);
    let mut described = 0;
    while let Some(&node) = describer.nodes.get(described) {
        let contents = describer.contents(&module.node(node)?, 0)?;
        describer.lines.push(format!("!{described} = {contents}"));
        described += 1;
    }
    Ok(describer.lines)
}

impl Describer<'_> {
    fn global(&mut self, global: Global) -> Result<(), Diagnostic> {
        let module = self.module;
        let data = &self.module.globals[global];
        let constant =
            |value: Option<Value>| value.map(|value| self.value(&module.constants, value));
        let kind = match &data.kind {
            GlobalKind::Variable { initializer, is_constant } => {
                format!("{is_constant} {:?}", constant(*initializer))
            }
            GlobalKind::Alias { aliasee } => format!("alias {:?}", constant(Some(*aliasee))),
            GlobalKind::IFunc { resolver } => format!("ifunc {:?}", constant(Some(*resolver))),
            GlobalKind::Function(function) => {
                let Function { convention, attributes, result, parameters, .. } = function;
                let constants =
                    [function.prefix, function.prologue, function.personality].map(constant);
                format!("{:?}", (convention, attributes, result, parameters, constants))
            }
        };
        let symbol = (
            data.linkage,
            data.visibility,
            data.is_dso_local,
            data.unnamed_address,
            data.thread_local,
        );
        let place = (
            &data.section,
            data.comdat.map(|comdat| &module.comdats[comdat]),
            data.align,
            data.address_space,
        );
        let place = (
            place,
            data.associated,
            &data.partition,
            data.code_model,
            &data.sanitizer_marks,
            &data.strings,
        );
        let debug = self.nodes(module.debug_nodes(global)?)?;
        self.lines
            .push(format!("@{} {symbol:?} {place:?} {debug} {kind}", data.name.escape_ascii()));
        if data.as_function().is_some() && !data.is_declaration() {
            self.body(&module.body(global)?)
        } else {
            Ok(())
        }
    }

    fn body(&mut self, body: &Body) -> Result<(), Diagnostic> {
        for block in body.blocks() {
            self.lines.push(format!("{block} {}", body.address_number(block).is_some()));
            for &value in body.instructions(block) {
                let operands: Vec<_> =
                    body.operands(value).iter().map(|&operand| self.value(body, operand)).collect();
                let aliasing = body.aliasing(value);
                let tables = &self.module.alias_tables;
                let tag = aliasing.tag.map(|tag| tables.tags[tag].offset);
                let scopes = [aliasing.scopes, aliasing.disjoint_scopes]
                    .map(|list| list.map(|list| tables.scope_lists[list].len()));
                let memory = (tag, scopes, aliasing.is_invariant, aliasing.is_nontemporal);
                let site = body.kind(value).call().map(|call| body.call_site(call));
                let details =
                    (body.flags(value), body.targets(value), body.indices(value), site, memory);
                let location = self.nodes(body.origin(value).debug_node)?;
                self.lines.push(format!(
                    "{} {operands:?} {details:?} {location}",
                    self.value(body, value)
                ));
            }
        }
        for DebugRecord { kind, before, values, variable, expression, location, assignment } in
            body.debug_records()
        {
            let nodes = self.nodes([*variable, *expression, *location])?;
            let linked = body.assignments().iter().find(|&&(_, id)| Some(id) == *assignment);
            let linked = linked.map(|&(instruction, _)| instruction);
            self.lines.push(format!("{kind:?} {before} {values:?} {nodes} {linked:?}"));
        }
        Ok(())
    }

    fn value(&self, values: &Values, value: Value) -> String {
        let ty = values.ty(value);
        let types = &self.module.types;
        let kind = match values.kind(value) {
            Kind::Wide(bytes) | Kind::Data(bytes) | Kind::Metadata(Some(bytes)) => {
                values.bytes(bytes).escape_ascii().to_string()
            }
            Kind::BlockAddress { function, .. } => format!("block of {function}"),
            Kind::GetElementPtr(ty) => format!("step by {}", types.size(ty)),
            kind => format!("{kind:?}"),
        };
        let parts = values.operands(value).iter().filter(|_| values.is_constant(value));
        let parts: Vec<_> = parts.map(|&part| self.value(values, part)).collect();
        format!(
            "{value} {ty:?}/{} {kind} {:?} ({})",
            types.bits(ty),
            values.flags(value),
            parts.join(", ")
        )
    }

    fn nodes(&mut self, nodes: impl IntoIterator<Item = Node>) -> Result<String, Diagnostic> {
        let mut text = String::new();
        for node in nodes {
            text += &self.node(node, 0)?;
        }
        Ok(text)
    }

    /// The kinds of node that may be repeated are spelt out in place.
    fn node(&mut self, node: Node, depth: u32) -> Result<String, Diagnostic> {
        let data = self.module.node(node)?;
        if matches!(data.kind, NodeKind::Location | NodeKind::Expression) && depth < 2 {
            return self.contents(&data, depth + 1);
        }
        let position = self.positions.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        });
        Ok(format!("!{position} "))
    }

    fn contents(&mut self, node: &NodeData, depth: u32) -> Result<String, Diagnostic> {
        let is_stated = |field: &Field| {
            !matches!(field, Field::Null | Field::Number(0)) && field.as_string() != Some(b"")
        };
        let mut fields: Vec<_> =
            node.fields.iter().filter(|field| is_stated(&field.1)).cloned().collect();
        fields.sort_by_key(|field| field.0);
        fields.extend(node.operands.iter().map(|operand| (&b""[..], operand.clone())));
        let mut contents = String::new();
        for (name, field) in fields {
            let text = match field {
                Field::Node(node) => self.node(node, depth)?,
                Field::String(string) => string.escape_ascii().to_string(),
                other => format!("{other:?}"),
            };
            contents += &format!("{}: {text}, ", name.escape_ascii());
        }
        Ok(format!("{:?}({contents})", node.kind))
    }
}
