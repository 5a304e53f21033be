//! References to a resource, each of the kind that the resource gives.

use std::marker::PhantomData;

use crate::model::catalogue::Referent;
use crate::model::value::{Expr, Kind, Value};

/// A resource that has been added to a stack.
#[derive(Debug)]
pub struct Handle<R> {
    pub(super) stack: String,
    pub(super) id: String,
    /// Its type, if a user's construct added it. `R` need not tell, as with a `RawResource`.
    pub(super) resource_type: Option<String>,
    resource: PhantomData<fn() -> R>,
}

impl<R> Handle<R> {
    /// The handle of a resource that is, or will be, in a stack.
    pub(crate) fn at(stack: &str, id: &str) -> Self {
        Self {
            stack: stack.to_owned(),
            id: id.to_owned(),
            resource_type: None,
            resource: PhantomData,
        }
    }

    /// What `Ref` gives: for most resources, their id or name. Using it as a kind of value that
    /// the resource does not give, such as a subnet's as a role's ARN, fails synthesis.
    pub fn reference<K: Kind>(&self) -> Value<K> {
        self.value(None)
    }

    /// What `Fn::GetAtt` gives for `name`. Its kind is checked as that of a reference is.
    pub fn attribute<K: Kind>(&self, name: &str) -> Value<K> {
        self.value(Some(name))
    }

    fn value<K: Kind>(&self, attribute: Option<&str>) -> Value<K> {
        let refusal = self.refuse_as::<K>(attribute.unwrap_or_default());
        Value::new(refusal.unwrap_or_else(|| Expr::attribute(&self.stack, &self.id, attribute)))
    }

    fn refuse_as<K: Kind>(&self, attribute: &str) -> Option<Expr> {
        let (own, wanted) = (self.resource_type.as_deref()?, K::REFERENT?);
        let names_itself = Referent::is_of_itself(own, attribute);
        let call = |attribute: &str| match attribute {
            "" => "reference()".to_owned(),
            name => format!("attribute({name:?})"),
        };
        (names_itself && !wanted.is_met_by(own, attribute)).then(|| {
            let (noun, (giver, how)) = (wanted.noun(), wanted.usual_source());
            Expr::Refused(
                format!("`{}` of `{}`, an {own}, is not {noun}", call(attribute), self.id),
                format!("use `{}` of an {giver}", call(how)),
            )
        })
    }
}
