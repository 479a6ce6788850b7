//! Grouping by an equivalence relation.

/// Groups `items` into equivalence classes. Both the classes and their members keep the order of `items`.
pub fn partition<T>(
    items: impl IntoIterator<Item = T>,
    is_equivalent: impl Fn(&T, &T) -> bool,
) -> Vec<Vec<T>> {
    let mut classes: Vec<Vec<T>> = Vec::new();
    for item in items {
        match classes.iter_mut().find(|class| is_equivalent(&class[0], &item)) {
            Some(class) => class.push(item),
            None => classes.push(vec![item]),
        }
    }
    classes
}
