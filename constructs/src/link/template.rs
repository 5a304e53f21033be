//! Writes deploy-time values as CloudFormation's intrinsics and parameters.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use super::join::{Piece, join};
use super::outputs::Wire;
use super::{Linker, Refusal};
use crate::base::Diagnostic;
use crate::base::names::short_hash;
use crate::base::settings::Map;
use crate::model::assembly::{self, Attribute, HELD_VERSION_PARAMETER, Input};
use crate::model::cfn::Stack;
use crate::model::value::{Expr, Parameter};

pub(super) fn link(linker: &mut Linker<'_>, stack: Stack) -> assembly::Stack {
    let mut template = Template::default();
    for (id, _) in &stack.resources {
        if !template.resource_ids.insert(id.clone()) {
            let cause = format!("the stack `{}` has two resources named `{id}`", stack.name);
            let fix = "rename or remove one of them";
            let problem = Diagnostic::error("duplicate-name", linker.path.clone(), cause, fix);
            linker.refusals.push(Refusal { problem, culprit: None });
        }
    }
    let mut resources =
        Json::from_iter(stack.resources.into_iter().map(|(id, entry)| (id, entry.into_data())));
    let has_conditions = !stack.conditions.is_empty();
    let mut conditions = Json::Object(stack.conditions.into_iter().collect());
    template.lower(linker, &mut resources);
    template.lower(linker, &mut conditions);
    for (name, value) in stack.published {
        if let Expr::Attribute { stack, resource, attribute } = value
            && let attribute = (Attribute { resource, attribute })
            && let Some(home) = linker.home(&stack, &attribute)
        {
            linker.outputs.publish(&home, attribute, name);
        }
    }

    let mut body = json!({
        "AWSTemplateFormatVersion": "2010-09-09",
        "Description": stack.description,
        "Metadata": null,
    });
    if !template.declarations.is_empty() {
        body["Parameters"] = Json::Object(template.declarations.into_iter().collect());
    }
    if has_conditions {
        body["Conditions"] = conditions;
    }
    body["Resources"] = resources;
    assembly::Stack {
        stack_name: String::new(),
        parameters: template.inputs,
        group: stack.group,
        template: body,
    }
}

#[derive(Default)]
struct Template {
    resource_ids: BTreeSet<String>,
    declarations: Map<Json>,
    inputs: Map<Input>,
}

impl Template {
    fn lower(&mut self, linker: &mut Linker<'_>, data: &mut Json) {
        match (Expr::take(data), &mut *data) {
            (Some(Expr::Named(name)), _) => linker.with_named(&name, |linker, named| {
                *data = named;
                self.lower(linker, data);
            }),
            (Some(text), _) => {
                let pieces = linker.pieces(text).into_iter();
                *data = join(pieces.map(|piece| self.piece(linker, piece)).collect());
            }
            (None, Json::Object(map)) => map
                .values_mut()
                .filter(|child| may_hold_values(child))
                .for_each(|child| self.lower(linker, child)),
            (None, Json::Array(list)) => {
                list.iter_mut().for_each(|child| self.lower(linker, child))
            }
            (None, _) => {}
        }
    }

    fn piece(&mut self, linker: &mut Linker<'_>, piece: Expr) -> Piece {
        match piece {
            Expr::Attribute { stack, resource, attribute } => {
                let attribute = Attribute { resource, attribute };
                if stack == linker.step && self.resource_ids.contains(&attribute.resource) {
                    return Piece::Own(attribute);
                }
                let wire = linker.read(stack, attribute);
                wire.map_or(Piece::Text(String::new()), |wire| Piece::named(self.wire(&wire)))
            }
            Expr::Pseudo(pseudo) => Piece::named(pseudo.name()),
            Expr::Parameter(parameter) => Piece::named(self.declare(parameter)),
            Expr::Function(mut function) => {
                self.lower(linker, &mut function);
                Piece::Function(function)
            }
            Expr::Secret(_) => {
                linker.refuse_secret_for_aws(piece);
                Piece::Text(String::new())
            }
            Expr::Literal(text) => Piece::Text(text),
            other => Piece::Function(other.to_json()),
        }
    }

    /// The parameter that carries another step's output.
    fn wire(&mut self, Wire { output, parameter, description }: &Wire) -> String {
        let mut name = parameter.clone();
        match self.inputs.get(&name) {
            Some(Input::Output(wired)) if wired == output => return name,
            None if !self.resource_ids.contains(&name) => {}
            _ => name += &short_hash(description),
        }
        self.declarations
            .insert(name.clone(), json!({"Type": "String", "Description": description}));
        self.inputs.insert(name.clone(), Input::Output(output.clone()));
        name
    }

    fn declare(&mut self, parameter: Parameter) -> &'static str {
        let optional =
            |purpose: &str| json!({"Type": "String", "Default": "", "Description": purpose});
        let (name, declaration, input) = match parameter {
            Parameter::Image(source) => (
                "ImageId",
                json!({"Type": "AWS::SSM::Parameter::Value<AWS::EC2::Image::Id>", "Default": source}),
                Some(Input::Missing),
            ),
            Parameter::Reservation => (
                "CapacityReservationId",
                json!({"Type": "String", "Description": "The reservation to launch into"}),
                Some(Input::Missing),
            ),
            Parameter::DesiredSize => (
                "DesiredSize",
                optional("How many nodes to run now; empty leaves that to the autoscaler"),
                Some(Input::DesiredSize),
            ),
            Parameter::HeldVersion => (
                HELD_VERSION_PARAMETER,
                optional("The launch template version that nodes stay on; empty is the latest"),
                None,
            ),
        };
        self.declarations.insert(name.to_owned(), declaration);
        self.inputs.extend(input.map(|input| (name.to_owned(), input)));
        name
    }
}

fn may_hold_values(data: &Json) -> bool {
    data.is_object() || data.is_array()
}
