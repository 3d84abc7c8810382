// From the relations of kinship to families: generations, couples, and who descends from whom.

/** How many generations the tail is below the head. */
const GENERATIONS = Object.fromEntries(
  [
    [-2, "Grandparent Grandmother Grandfather Ancestor"],
    [-1, "Parent Mother Father Uncle Aunt ParentInLaw StepOrFosterParent"],
    [0, "Spouse Husband Wife Sibling Brother Sister Cousin SiblingInLaw"],
    [1, "Child Son Daughter Nephew Niece ChildInLaw StepOrFosterChild"],
    [2, "Grandchild Descendant"],
  ].flatMap(([step, names]) => names.split(" ").map(name => [`has${name}`, step])),
);
const isMarriage = edge => /^has(Spouse|Husband|Wife)$/.test(edge.label);
const isDescent = edge => /^has(Parent|Mother|Father|Child|Son|Daughter)$/.test(edge.label);
const isSiblings = edge => /^has(Sibling|Brother|Sister)$/.test(edge.label);
const elderFirst = edge =>
  GENERATIONS[edge.label] < 0 ? [edge.tail, edge.head] : [edge.head, edge.tail];

/**
 * Families, the weightiest first. Each has `households` (one person, or people joined by marriage),
 * its `marriages` and `descents`, and as `others` the edges that hold it together besides,
 * and the close ties that its generations can't show.
 */
function findFamilies(edges) {
  const kin = ranked(
    edges.filter(edge => edge.label in GENERATIONS),
    edge => edge.confidence + 2 * (isDescent(edge) || isMarriage(edge)) + isSiblings(edge),
  );
  const { generation, familyOf, joining } = assignGenerations(kin);
  const fits = edge =>
    generation.get(edge.tail) - generation.get(edge.head) === GENERATIONS[edge.label];
  const families = [...grouped(kin, edge => familyOf.get(edge.head))].map(([members, own]) => {
    const marriages = own.filter(edge => isMarriage(edge) && fits(edge));
    const descents = own.filter(edge => isDescent(edge) && fits(edge));
    const parentsOf = node =>
      descents
        .map(elderFirst)
        .filter(([, child]) => child === node)
        .map(([parent]) => parent);
    const shareParent = edge =>
      parentsOf(edge.head).some(parent => parentsOf(edge.tail).includes(parent));
    const others = own.filter(
      edge =>
        !marriages.includes(edge) &&
        !descents.includes(edge) &&
        (joining.has(edge) ||
          isDescent(edge) ||
          isMarriage(edge) ||
          (isSiblings(edge) && !shareParent(edge) && !haveSibling(edge, own))),
    );
    return {
      members,
      marriages,
      descents,
      others,
      households: findHouseholds(members, marriages, generation),
    };
  });
  return ranked(families, family => d3.sum(family.members, node => node.mentions.length));
}

/** Whether a third is the sibling of both, so that the tree already joins the two. */
function haveSibling(edge, edges) {
  const siblingsOf = node =>
    edges
      .filter(other => isSiblings(other) && endsOf(other).includes(node))
      .map(other => otherEnd(other, node));
  return siblingsOf(edge.head).some(node => siblingsOf(edge.tail).includes(node));
}

/** Each edge in turn joins two families, and shifts the generations of one to fit. */
function assignGenerations(edges) {
  const people = new Set(edges.flatMap(endsOf));
  const generation = new Map([...people].map(node => [node, 0]));
  const familyOf = new Map([...people].map(node => [node, [node]]));
  const joining = new Set();
  for (const edge of edges) {
    const [family, other] = endsOf(edge).map(node => familyOf.get(node));
    if (family === other) continue;
    const shift = generation.get(edge.head) + GENERATIONS[edge.label] - generation.get(edge.tail);
    for (const node of other) {
      generation.set(node, generation.get(node) + shift);
      familyOf.set(node, family);
      family.push(node);
    }
    joining.add(edge);
  }
  return { generation, familyOf, joining };
}

/** Someone who married twice stands between the two. */
function findHouseholds(members, marriages, generation) {
  const spousesOf = node =>
    marriages.filter(edge => endsOf(edge).includes(node)).map(edge => otherEnd(edge, node));
  const housed = new Set(),
    households = [];
  function moveIn(node, people, side) {
    housed.add(node);
    people[side](node);
    for (const [i, spouse] of spousesOf(node)
      .filter(each => !housed.has(each))
      .entries())
      if (!housed.has(spouse))
        moveIn(spouse, people, people.length === 2 && i === 1 ? "unshift" : side);
    return people;
  }
  for (const node of ranked(members, each => spousesOf(each).length * 1e6 + each.mentions.length))
    if (!housed.has(node))
      households.push({ people: moveIn(node, [], "push"), generation: generation.get(node) });
  return households;
}
