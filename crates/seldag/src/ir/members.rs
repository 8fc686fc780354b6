//! Making the instructions that take vectors and aggregates apart, and put them together.

use seldag_ir::{Kind, MAX_ELEMENTS, Type};

use super::build::Builder;
use super::constants::Constant;
use super::handles::Value;
use super::module::Result;

/// Vectors and aggregates.
impl Builder<'_> {
    /// One lane of a vector.
    pub fn extract_element(&mut self, vector: Value, index: Value) -> Result<Value> {
        self.add(
            Kind::ExtractElement,
            self.module.ty(vector).scalar(),
            &[self.as_it_is(vector), self.as_it_is(index)],
            &[],
        )
    }

    /// A vector with one lane replaced.
    pub fn insert_element(&mut self, vector: Value, lane: Value, index: Value) -> Result<Value> {
        let ty = self.module.ty(vector);
        self.add(
            Kind::InsertElement,
            ty,
            &[(vector, ty), (lane, ty.scalar()), self.as_it_is(index)],
            &[],
        )
    }

    /// A vector of the lanes that `mask` picks, counted through `first` and then `second`. A lane
    /// for which it has nothing is poison.
    pub fn shuffle(&mut self, first: Value, second: Value, mask: &[Option<u32>]) -> Result<Value> {
        if !(1..=MAX_ELEMENTS as usize).contains(&mask.len()) {
            return Err(self.error(format!("a mask has 1 to {MAX_ELEMENTS} lanes")));
        }
        let lane = |lane: &Option<u32>| match *lane {
            Some(number) => Constant::Integer(Type::I32, number.into()),
            None => Constant::Poison(Type::I32),
        };
        let mask_type = Type::vector(Type::I32, mask.len() as u32);
        let mask = Constant::Aggregate(mask_type, mask.iter().map(lane).collect());
        self.shuffle_by(first, second, &mask)
    }

    /// A vector of the type `vector`, which may be scalable, with `lane` in every lane.
    pub fn splat(&mut self, vector: Type, lane: Value) -> Result<Value> {
        let poison = self.poison(vector)?;
        let zero = self.integer(Type::I32, 0)?;
        let first = self.insert_element(poison, lane, zero)?;
        self.shuffle_by(first, poison, &Constant::Zero(vector.with_scalar(Type::I32)))
    }

    fn shuffle_by(&mut self, first: Value, second: Value, mask: &Constant) -> Result<Value> {
        let ty = self.module.ty(first);
        self.require(ty.is_vector(), ty, "is not a vector type")?;
        let mask = self.constant(mask)?;
        let result = self.module.ty(mask).with_scalar(ty.scalar());
        self.add(
            Kind::ShuffleVector,
            result,
            &[(first, ty), (second, ty), self.as_it_is(mask)],
            &[],
        )
    }

    /// One member of a struct or an array.
    pub fn extract_value(&mut self, aggregate: Value, index: u32) -> Result<Value> {
        self.extract_nested(aggregate, &[index])
    }

    /// The same for a member of a member, and so on.
    pub fn extract_nested(&mut self, aggregate: Value, path: &[u32]) -> Result<Value> {
        let member = self.member(aggregate, path)?;
        let value = self.create(Kind::ExtractValue, member, &[self.as_it_is(aggregate)])?;
        self.body().set_indices(value.value, path);
        self.insert(value)
    }

    /// A struct or an array with one member replaced.
    pub fn insert_value(&mut self, aggregate: Value, member: Value, index: u32) -> Result<Value> {
        self.insert_nested(aggregate, member, &[index])
    }

    /// The same for a member of a member, and so on.
    pub fn insert_nested(
        &mut self,
        aggregate: Value,
        member: Value,
        path: &[u32],
    ) -> Result<Value> {
        let operands = [self.as_it_is(aggregate), (member, self.member(aggregate, path)?)];
        let value = self.create(Kind::InsertValue, operands[0].1, &operands)?;
        self.body().set_indices(value.value, path);
        self.insert(value)
    }

    fn member(&self, aggregate: Value, path: &[u32]) -> Result<Type> {
        let mut ty = self.module.ty(aggregate);
        for &index in path {
            ty = self.module.member_type(ty, index.into()).map_err(|error| self.blame(error))?;
        }
        Ok(ty)
    }
}
