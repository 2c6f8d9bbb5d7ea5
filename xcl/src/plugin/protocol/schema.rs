//! Between the protocol's blocks and shapes.

use prost::Message;
use xcl_core::run_time::{Blocks, Member, Shape, Signature, Source};

use super::messages::{
    Attribute, AttributeIn5, AttributeIn6, Block, Function, FunctionResult, NestedAttributes, NestedBlock, Parameter,
    nesting,
};
use super::{DEEPEST, Version, types};

/// Reads a provider's schema. Each error says what is wrong with it.
pub(in crate::plugin) struct Reader {
    pub version: Version,
}

impl Reader {
    /// The object that a block describes; one without members if there is no block.
    pub fn object(&self, block: Option<&Block>) -> Result<Shape, String> {
        block.map_or(Ok(Shape::Object(Vec::new())), |block| self.block(block, 0))
    }

    /// The signature of a function, and the shape of its result.
    pub fn function(&self, name: String, function: &Function) -> Result<(Signature, Shape), String> {
        let shape = |bytes: &[u8]| types::read(bytes).ok_or_else(|| format!("a type of `{name}` cannot be read"));
        let parameter = |parameter: &Parameter| {
            let source = if parameter.takes_null { Source::Optional } else { Source::Required };
            Ok(Member {
                name: parameter.name.clone(),
                shape: shape(&parameter.type_json)?,
                source,
                ..Member::default()
            })
        };
        let parameters =
            function.parameters.iter().chain(&function.variadic).map(parameter).collect::<Result<_, String>>()?;
        let result = shape(function.result.as_ref().map_or(&[], |result| &result.type_json))?;
        Ok((
            Signature { name, doc: function.summary.clone(), parameters, is_variadic: function.variadic.is_some() },
            result,
        ))
    }

    fn block(&self, block: &Block, depth: usize) -> Result<Shape, String> {
        let attributes = block.attributes.iter().map(|bytes| self.attribute(bytes, depth));
        object(
            attributes
                .chain(block.blocks.iter().map(|nested| self.nested_block(nested, depth)))
                .collect::<Result<_, _>>()?,
        )
    }

    fn nested_block(&self, nested: &NestedBlock, depth: usize) -> Result<Member, String> {
        let empty = Block::default();
        let block = nested.block.as_ref().unwrap_or(&empty);
        let shape = nest(self.block(block, depth + 1)?, nested.nesting, &nested.name)?;
        let [least, most] = [nested.min_items, nested.max_items].map(|count| u32::try_from(count).unwrap_or(0));
        let is_list = matches!(shape, Shape::List(_) | Shape::Set(_));
        let source = match nested.nesting {
            nesting::SINGLE if least > 0 => Source::Required,
            // The old SDK fills in blocks that are not written, and its schema does not say which.
            _ if is_list && least == 0 && self.version == Version::Five => Source::Either,
            _ => Source::Optional,
        };
        let blocks = match is_list {
            true => Blocks { least, most, is_never_null: false },
            false => Blocks { is_never_null: nested.nesting == nesting::GROUP, ..Blocks::default() },
        };
        let (name, doc, deprecated) =
            (nested.name.clone(), block.description.clone(), block.is_deprecated.then(String::new));
        Ok(Member { name, doc, shape, source, blocks: Some(blocks), deprecated, ..Member::default() })
    }

    fn attribute(&self, bytes: &[u8], depth: usize) -> Result<Member, String> {
        let unreadable = |_| "an attribute cannot be read".to_owned();
        let attribute = Attribute::decode(bytes).map_err(unreadable)?;
        let more = match self.version {
            Version::Six => AttributeIn6::decode(bytes).map_err(unreadable)?,
            Version::Five => {
                let AttributeIn5 { is_write_only, deprecation } = AttributeIn5::decode(bytes).map_err(unreadable)?;
                AttributeIn6 { nested: None, is_write_only, deprecation }
            }
        };
        let name = attribute.name;
        let shape = match &more.nested {
            _ if depth > DEEPEST => return Err(format!("`{name}` is nested more than {DEEPEST} deep")),
            Some(nested) => {
                let members = nested.attributes.iter().map(|bytes| self.attribute(bytes, depth + 1));
                nest(object(members.collect::<Result<_, _>>()?)?, nested.nesting, &name)?
            }
            None => types::read(&attribute.type_json).ok_or_else(|| format!("the type of `{name}` cannot be read"))?,
        };
        let source = match (attribute.is_computed, attribute.is_optional) {
            _ if attribute.is_required => Source::Required,
            (true, true) => Source::Either,
            (true, false) => Source::Computed,
            (false, _) => Source::Optional,
        };
        Ok(Member {
            name,
            doc: attribute.description,
            shape,
            source,
            blocks: None,
            is_nested: more.nested.is_some(),
            is_secret: attribute.is_sensitive,
            is_write_only: more.is_write_only,
            deprecated: attribute.is_deprecated.then_some(more.deprecation),
        })
    }
}

fn object(members: Vec<Member>) -> Result<Shape, String> {
    let object = Shape::object(members);
    let members = object.members();
    if let Some(pair) = members.windows(2).find(|pair| pair[0].name == pair[1].name) {
        return Err(format!("a block has `{}` twice", pair[0].name));
    }
    // Such a name could be one of the keys that xcl keeps for itself.
    if let Some(odd) =
        members.iter().find(|member| !member.name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)))
    {
        return Err(format!("{:?} is not a name for an attribute", odd.name));
    }
    if members.len() >= usize::from(u16::MAX) {
        return Err("a block has too many attributes".to_owned());
    }
    Ok(object)
}

fn nest(object: Shape, nesting: i32, name: &str) -> Result<Shape, String> {
    match nesting {
        nesting::SINGLE | nesting::GROUP => Ok(object),
        nesting::LIST => Ok(Shape::List(object.into())),
        nesting::SET => Ok(Shape::Set(object.into())),
        nesting::MAP => Ok(Shape::Map(object.into())),
        _ => Err(format!("`{name}` is nested in a way that xcl does not know")),
    }
}

/// The block of version 6 that describes an object.
pub(in crate::plugin) fn block(shape: &Shape, doc: &str) -> Block {
    let (blocks, attributes): (Vec<_>, Vec<_>) = shape.members().iter().partition(|member| member.blocks.is_some());
    Block {
        attributes: attributes.into_iter().map(attribute).collect(),
        blocks: blocks.into_iter().map(nested_block).collect(),
        description: doc.to_owned(),
        is_deprecated: false,
    }
}

/// A function whose result may be any value.
pub(in crate::plugin) fn function(signature: &Signature) -> Function {
    let parameter = |(index, member): (usize, &Member)| Parameter {
        name: format!("argument_{}", index + 1),
        type_json: types::write(&member.shape).into(),
        takes_null: member.source != Source::Required,
    };
    Function {
        parameters: signature.parameters.iter().enumerate().map(parameter).collect(),
        variadic: None,
        result: Some(FunctionResult { type_json: types::write(&Shape::Any).into() }),
        summary: signature.doc.clone(),
    }
}

/// How a member holds its objects, and the shape of one.
fn unnest(member: &Member) -> (i32, &Shape) {
    match &member.shape {
        Shape::List(object) => (nesting::LIST, object),
        Shape::Set(object) => (nesting::SET, object),
        Shape::Map(object) => (nesting::MAP, object),
        object => (nesting::SINGLE, object),
    }
}

fn nested_block(member: &Member) -> NestedBlock {
    let (nesting, object) = unnest(member);
    let count = (member.source == Source::Required).into();
    let block = Block { is_deprecated: member.deprecated.is_some(), ..block(object, &member.doc) };
    NestedBlock { name: member.name.clone(), block: Some(block), nesting, min_items: count, max_items: count }
}

fn attribute(member: &Member) -> Vec<u8> {
    let (nesting, object) = unnest(member);
    let nested = member
        .is_nested
        .then(|| NestedAttributes { attributes: object.members().iter().map(attribute).collect(), nesting });
    let common = Attribute {
        name: member.name.clone(),
        type_json: if member.is_nested { Vec::new() } else { types::write(&member.shape).into() },
        description: member.doc.clone(),
        is_required: member.source == Source::Required,
        is_optional: matches!(member.source, Source::Optional | Source::Either),
        is_computed: matches!(member.source, Source::Either | Source::Computed),
        is_sensitive: member.is_secret,
        is_deprecated: member.deprecated.is_some(),
    };
    let more =
        AttributeIn6 { nested, is_write_only: false, deprecation: member.deprecated.clone().unwrap_or_default() };
    // Two messages in a row read as one with the fields of both.
    [common.encode_to_vec(), more.encode_to_vec()].concat()
}
